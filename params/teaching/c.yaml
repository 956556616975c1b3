# yaml-language-server: $schema=../schema.json
# Probabilities of the wrong label score 23/40. With --set forecasts.complement=p_reversed they score 3/40 again.
title: "Teaching case C: which label is the event"
about: {Data: Synthetic}
event: {statement: The item needs follow-up}
forecasts: {path: four.csv, id: id, probability: p_reversed}
outcomes: {outcome: y}
