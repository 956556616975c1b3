# yaml-language-server: $schema=schema.json
# Synthetic orders of the half-year before: the history of returns.yaml.
title: 30-day return risk, late 2025
about: {Data: Synthetic}
event:
  statement: The order is returned within 30 days of delivery
  positive: returned
  void: disputed
  horizon: 30d
as_of: 2026-09-30
forecasts:
  path: data/orders-2025.csv
  id: order_id
  probability: p_return
  issued_at: ordered_at
  window_from: delivered_at
outcomes:
  path: data/returns-2025.csv
  outcome: status
  occurred_at: returned_at
  absent: negative
