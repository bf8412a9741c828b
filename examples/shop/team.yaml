strict: true

agents:
  front_desk:
    instructions: You answer the customers of a shoe shop. Pass each question on to the colleague who knows.
    tools: [warehouse]
  warehouse:
    description: Answers questions about stock, prices and delivery times.
    instructions: You work in the warehouse of a shoe shop. Look things up, and answer in one sentence.
    tools: [check_stock, delivery_time]
