# yaml-language-server: $schema=schema.json
# Synthetic patients: a risk model with thresholds at which someone acts.
title: 30-day readmission risk
about: {Data: Synthetic}
event:
  statement: The patient is readmitted within 30 days of discharge
  void: transferred
  closed: true
  unit: A discharge
  population: Adults discharged from an invented hospital
  prediction_moment: At discharge
  rubric: Any unplanned admission counts
forecasts: {path: data/patients.csv, id: patient_id, probability: risk, method: classifier, held_out: true}
outcomes: {outcome: readmitted, provenance: A simulated admissions register}
baselines: [{name: Planning rate, constant: 0.15, basis: The rate in the staffing plan}]
bands: {quantiles: 10}
segments: [sex, {column: age, edges: [50, 65, 80]}]
thresholds:
  - {at: 0.1, purpose: Make a follow-up call}
  - {at: 0.3, purpose: Arrange a home visit}
recalibrate: [platt, isotonic]
proposed_use: Choosing who is followed up
limitations: ["The records are synthetic, and support no clinical decision."]
