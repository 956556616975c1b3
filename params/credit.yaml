# yaml-language-server: $schema=schema.json
# Synthetic loans: two models, a back-test by rating grade, and borrowers with several loans.
title: One-year default risk
about: {Data: Synthetic}
event:
  statement: The loan defaults within a year
  positive: default
  negative: performing
  closed: true
  unit: loan
  population: Retail loans of an invented lender
  prediction_moment: At the start of the year
  rubric: Default is 90 days past due
forecasts:
  path: data/loans.csv
  id: loan_id
  probability: [pd_in_use, pd_challenger]
  method: classifier
  held_out: true
  cluster: borrower_id
outcomes: {outcome: status, provenance: A simulated loan ledger}
baselines: [{name: Long-run rate, constant: 6%, basis: Set by policy before the year began}]
bands: {column: grade}
segments: [product]
recalibrate: platt
criteria:
  - {statistic: auc, min: 0.65}
  - {statistic: observed_to_expected, min: 0.8, max: 1.25}
proposed_use: Provisioning for losses
