app:
  start: node ../dist/checkout.js
  env: { DB: '{data}/checkout.db', VARIANT: repaired }
state:
  - sqlite: '{data}/checkout.db'
journey:
  - goto: /
  - fill: { selector: '#note', value: 'gift {intent}' }
  - click: '#buy'
  - see: Order confirmed
