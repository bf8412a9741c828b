# yaml-language-server: $schema=../../docs/schemas/policy-test.json
# callyard policy test examples/shop/policy-test.yaml
config: callyard.yaml
defaults:
  tool: refund
  user: anna@example.com
  args: {order_id: 4711}
  facts: {order: {customer: anna@example.com}}

cases:
  - name: a small refund runs
    args: {amount: 50}
    expect: {action: allow, lock: order-4711}

  - name: another customer's order is refused
    user: wei@example.com
    args: {amount: 1}
    expect: {action: deny, reason: not this customer's}

  - name: an order that the model has made up is refused
    agent: support
    args: {amount: 1}
    origin: {order_id: model}
    expect: {action: deny, reason: order_id}

  - name: a person decides for whoever is not signed in
    user: ""
    args: {amount: 1}
    expect: require_approval

  - name: a split refund is caught
    calls:
      - {args: {amount: 45}, expect: allow}
      - {args: {amount: 40}, expect: require_approval}

  - name: a month later there is room again
    totals: {refunded: 50}
    calls:
      - {args: {amount: 0.01}, expect: require_approval, no_effect: true}
      - {args: {amount: 50}, after: 720h, expect: allow}
