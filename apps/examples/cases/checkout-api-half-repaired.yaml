app:
  start: node ../dist/checkout.js
  env: { DB: '{data}/checkout.db', VARIANT: half-repaired }
state:
  - sqlite: '{data}/checkout.db'
journey:
  - request: { method: POST, path: /orders, headers: { Idempotency-Key: '{intent}' }, json: { item: tea } }
