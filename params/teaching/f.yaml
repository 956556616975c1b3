# yaml-language-server: $schema=../schema.json
# Joined by id, the score is 1/100. Pairing the rows by position would give 81/100.
title: "Teaching case F: join by id"
about: {Data: Synthetic}
event: {statement: The item needs follow-up}
forecasts: {path: f-forecasts.csv, id: id, probability: p}
outcomes: {outcome: y, path: f-outcomes.csv}
