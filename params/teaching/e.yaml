# yaml-language-server: $schema=../schema.json
# The score is 1/25 on two of three records. The third is pending, and is not a 0.
title: "Teaching case E: an outcome that is not known yet"
about: {Data: Synthetic}
event: {statement: The item needs follow-up}
forecasts: {path: e.csv, id: id, probability: p}
outcomes: {outcome: y}
