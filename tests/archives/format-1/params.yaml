# The parameters of this report. To build on them, copy this file to where its paths hold.
name: now
title: A synthetic archive in format 1
event:
  statement: The invented order comes back
  positive:
  - back
  negative:
  - kept
  void:
  - tie
  horizon: 30d
  closed: false
as_of: '2026-03-31'
forecasts:
  path: now.csv
  id:
  - id
  probability:
  - p
  - q
  issued_at: at
  weight: w
outcomes:
  outcome: y
  absent: pending
max_invalid: '0.05'
history: past.yaml
baselines:
- history: true
- history: false
  column: rule
- constant: '0.5'
  history: false
cohorts:
  min_records: 1
segments:
- column: kind
bands: 10
level: '0.95'
serial: false
thresholds:
- at: '0.5'
recalibrate:
- platt
- isotonic
criteria:
- statistic: brier
  max: '0.5'
previous: outputs/old
