# yaml-language-server: $schema=../schema.json
# Moderate forecasts score 1/25. Extreme ones that are wrong score 81/100.
title: "Teaching case B: extreme is not better"
about: {Data: Synthetic}
event: {statement: The item needs follow-up}
forecasts: {path: b.csv, id: id, probability: [moderate, extreme]}
outcomes: {outcome: y}
