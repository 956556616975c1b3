# yaml-language-server: $schema=../schema.json
# 3/40 is lower than 1/4 by 7/40. Four records support no more than that.
title: "Teaching case D: a constant baseline"
about: {Data: Synthetic}
event: {statement: The item needs follow-up}
forecasts: {path: four.csv, id: id, probability: p}
outcomes: {outcome: y}
baselines: [{name: Even odds, constant: 0.5, basis: Chosen for teaching}]
