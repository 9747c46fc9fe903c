app:
  start: node ../dist/booking.js
  env: { DB: '{data}/booking.db', VARIANT: broken }
state:
  - sqlite: '{data}/booking.db'
before:
  - goto: /login
  - fill: { selector: '[name=guest]', value: Ada }
  - fill: { selector: '[name=password]', value: open-sesame }
  - click: button
journey:
  - goto: /
  - select: { selector: '[name=room]', value: Library }
  - fill: { selector: '[name=purpose]', value: Book club }
  - click: '#book'
  - see: Booking confirmed
