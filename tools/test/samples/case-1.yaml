version: 1
name: checkout
app:
  start: node dist/checkout.js
  env: { DB: '{data}/shop.db' }
state: { sqlite: '{data}/shop.db' }
journey:
  - request: { path: /orders, headers: { Idempotency-Key: '{intent}' }, json: { item: thé } }
faults: [after_commit, restart_after_commit]
