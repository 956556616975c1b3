# yaml-language-server: $schema=schema.json
# Synthetic answers of an assistant that states its confidence. Each question is asked three ways.
title: An assistant's stated confidence
about: {Data: Synthetic}
event:
  statement: The assistant's answer is right
  positive: right
  negative: wrong
  closed: true
  unit: One answer to one wording of a question
  population: 300 invented questions
  prediction_moment: With the answer
  rubric: The answer matches the key exactly
forecasts:
  path: data/answers.csv
  id: [question, wording]
  probability: confidence
  method: verbal_confidence
  held_out: true
  cluster: question
outcomes: {outcome: marked, provenance: Simulated marks}
bands: [0.5, 0.6, 0.7, 0.8, 0.9, 0.95]
segments: [topic]
recalibrate: isotonic
proposed_use: Deciding which answers need a second look
