# yaml-language-server: $schema=schema.json
# Synthetic daily forecasts in percent, an amount as the outcome, and days that depend on each other.
title: Chance of rain against climatology
about: {Data: Synthetic}
event:
  statement: More than 0.2 mm of rain falls during the day
  positive: {above: 0.2}
  closed: true
  unit: A day
  population: Two years at an invented station
  prediction_moment: The evening before
  rubric: The gauge is read at midnight
forecasts:
  path: data/weather.csv
  id: day
  probability: chance_of_rain
  scale: percent
  method: judgement
  held_out: true
  issued_at: day
outcomes: {outcome: rain_mm, provenance: A simulated rain gauge}
baselines: [{name: Climatology, column: climatology, basis: The long-run rate for the day of the year}]
serial: true
segments: [season]
cohorts: {by: {column: day, period: year}}
proposed_use: Planning outdoor work
