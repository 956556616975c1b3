# yaml-language-server: $schema=../schema.json
# Four squared errors average to 3/40.
title: "Teaching case A: record by record"
about: {Data: Synthetic}
event: {statement: The item needs follow-up}
forecasts: {path: four.csv, id: id, probability: p}
outcomes: {outcome: y}
