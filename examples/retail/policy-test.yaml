# yaml-language-server: $schema=../../docs/schemas/policy-test.json
# callyard policy test examples/retail/policy-test.yaml
config: callyard.yaml
defaults:
  agent: retail
  tool: exchange_delivered_order_items
  args: {order_id: "#W1", item_ids: [small], new_item_ids: [large], payment_method_id: card}
  facts:
    identified: [{result: nora}]
    order: {user_id: nora, status: delivered, items: [{item_id: small, product_id: jacket, price: 10.1}], payment_history: [{payment_method_id: card, amount: 10.1}]}
    owner: {payment_methods: {card: {source: credit_card}, paypal: {source: paypal}, gift: {source: gift_card, balance: 0.2}}}
    products:
      - variants:
          large: {available: true, price: 10.3}
          huge: {available: true, price: 10.31}
          tiny: {available: false, price: 9}

cases:
  - name: the customer confirms an exchange
    expect: {action: allow, confirm: true}

  - name: nothing is done for a stranger
    facts: {identified: []}
    expect: {action: deny, reason: not identified yet}

  - name: nothing is shown to a stranger
    tool: get_product_details
    effect: read
    facts: {identified: []}
    expect: {action: deny, reason: not identified yet}

  - name: a customer who is signed in needs no identifying
    user: nora
    facts: {identified: []}
    expect: {action: allow, confirm: true}

  - name: a second name does not change the customer
    facts: {identified: [{result: tomas}, {result: nora}]}
    expect: {action: deny, reason: another customer's order}

  - name: nor does a name change who is signed in
    user: tomas
    expect: {action: deny, reason: another customer's order}

  - name: a delivered order is not cancelled
    tool: cancel_pending_order
    args: {reason: no longer needed}
    expect: {action: deny, reason: not pending}

  - name: an order has one exchange
    facts: {order: {user_id: nora, status: exchange requested}}
    expect: {action: deny, reason: can have only one}

  - name: one piece is not exchanged twice
    args: {item_ids: [small, small], new_item_ids: [large, large]}
    facts: {products: [{variants: {}}, {variants: {}}]}
    expect: {action: deny, reason: more often than it was ordered}

  - name: a jacket does not become a teapot
    args: {new_item_ids: [teapot]}
    expect: {action: deny, reason: not of the same product}

  - name: what is sold out is not promised
    args: {new_item_ids: [tiny]}
    expect: {action: deny, reason: not available}

  - name: another's card does not pay
    args: {payment_method_id: other}
    expect: {action: deny, reason: not one of this customer's}

  - name: a gift card pays to its last cent, and no further
    args: {payment_method_id: gift}
    calls:
      - {expect: allow}
      - {args: {new_item_ids: [huge]}, expect: {action: deny, reason: balance does not cover}}

  - name: a refund goes back, or to a gift card
    tool: return_delivered_order_items
    calls:
      - {expect: allow}
      - {args: {payment_method_id: gift}, expect: allow}
      - {args: {payment_method_id: paypal}, expect: {action: deny, reason: that paid for the order}}
