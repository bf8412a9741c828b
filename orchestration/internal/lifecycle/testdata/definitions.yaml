# What the scripts and the simulation run on.
tools:
  - {name: get_order, effect: read, parameters: {type: object, properties: {id: {type: integer}}, required: [id]}}
  - {name: set_address, effect: idempotent, parameters: {type: object, properties: {city: {type: string}}}}
  - name: refund
    summary: Refund {amount} EUR
    parameters: {type: object, properties: {amount: {type: [number, string], minimum: 1, pattern: "^[0-9.]+$"}, customer: {type: string}}, required: [amount]}
  - {name: cancel_order, parameters: {type: object, properties: {id: {type: integer}}}}
  - {name: order_stock}
  - {name: delete_shop}
  - {name: send_mail, calls_per_second: 1}
  - {name: wire, callback: {expires_ms: 3600000}}
  - {name: charge, callback: {expires_ms: 3600000, key: response.id, background: true}}
  - name: ship
    callback:
      expires_ms: 3600000
      poll: {call: get_order, args: {id: "{{ response.id }}"}, every_ms: 600000, succeeded: result == "shipped", failed: result == "lost"}
  - {name: list_orders, effect: read, shorten: "result.orders.map(o, o.id)"}

agents:
  support:
    model: first
    fallbacks: [second]
    tools: ["*", ask_user, handoff, set_reminder, clerk]
    bind: {customer: user}
  careful:
    model: first
    tools: [get_order, refund]
    must_succeed: [get_order]
    when_no_workers: tell
    max_rounds: 4
    budget: {time: 1m}
  orphan: {model: gone}
  clerk:
    description: Looks after orders.
    model: second
    tools: [get_order, refund, wire, move, order_stock, ask_user, auditor]
  auditor: {description: Checks an order., model: second, tools: [get_order], must_succeed: [get_order], max_rounds: 3}

policies:
  - {tools: [delete_shop], action: deny}
  - {tools: [refund], when: args.amount > 1000, action: deny}
  - {tools: [refund], when: args.amount > 50, approval: {quorum: 2, expires: 1h}}
  - {tools: [cancel_order], confirm: true, action: allow}
  - {tools: [order_stock], approval: {background: true}}
  - {tools: [order_stock], editable: []}
  - {action: allow}

playbooks:
  - name: move
    description: Changes the address and refunds the postage, or changes it back.
    steps:
      - {id: address, call: set_address, args: {city: Oslo}, undo: {call: set_address, args: {city: Bergen}}}
      - {id: postage, call: refund, args: {amount: 5}}
  - name: relocate
    description: Moves, and then cancels an order.
    steps:
      - {id: inner, call: move}
      - {id: mail, call: send_mail}
  - name: post_twice
    description: Pays the postage of two parcels.
    steps: [{id: first, call: post}, {id: second, call: post}]
  - name: post
    description: Pays the postage, which stays.
    steps: [{id: pay, call: refund, args: {amount: 5}, keep: true}, {id: look, call: get_order, args: {id: 1}}]
  - name: classify
    description: Asks the model about an order.
    steps:
      - {id: kind, model: {prompt: "Is order 7 late?", name: first, tools: [get_order]}}
  - name: compare
    description: Asks the model about three orders, two at a time.
    steps:
      - {id: each, for_each: "[1, 2, 3]", parallel: 2, model: {prompt: "Is order {{ item }} late?", name: first, tools: [get_order]}}
  - name: refund_own
    description: Refunds an order that an earlier step has looked at.
    steps:
      - {id: pay, call: refund, args: {amount: 80, order: 7}, editable: [amount, order.note]}
  - name: ask_the_absent
    description: Asks a model that has left the file, after a question that expires.
    steps:
      - {id: first, ask: {question: "Ready?", expires: 1h}, on_error: {then: continue}}
      - {id: second, model: {prompt: "Hello?", name: gone}}
  - name: purge
    description: Makes many calls that end at once.
    input: {type: object, properties: {shops: {type: array}}}
    steps:
      - {id: each, for_each: input.shops, call: delete_shop, on_error: {then: continue}}
