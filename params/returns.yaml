# yaml-language-server: $schema=schema.json
# Synthetic orders, with their returns in a file of their own.
title: 30-day return risk
about: {Data: Synthetic, Model version: "4.2", Reporting period: January to September 2026}
event:
  statement: The order is returned within 30 days of delivery
  positive: returned
  void: disputed
  horizon: 30d
  unit: order
  population: Web orders of an invented shop
  prediction_moment: At checkout
  rubric: A return counts on the day that the warehouse scans it
as_of: 2026-09-30
forecasts:
  path: data/orders.csv
  id: order_id
  probability: p_return
  method: classifier
  held_out: true
  issued_at: ordered_at
  window_from: delivered_at
outcomes:
  path: data/returns.csv
  outcome: status
  occurred_at: returned_at
  absent: negative
  provenance: Simulated warehouse scans
history: returns-2025.yaml
baselines:
  - {name: Last year's rate, history: true}
  - {name: Category rule, column: p_category_rule, basis: "One rate for each category, fixed before 2026"}
cohorts: {by: region}
segments: [category]
search: [category, region]
thresholds: [{at: 0.4, purpose: Send a sizing email}]
recalibrate: [platt, isotonic]
criteria: [{statistic: skill.low, min: 0}]
proposed_use: Staffing the returns desk
limitations: ["The records are synthetic, and describe no real shop."]
