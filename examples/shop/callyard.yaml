strict: true

models:
  # auto goes by the first key that is set: OPENAI_API_KEY (gpt-6-luna), ANTHROPIC_API_KEY (claude-sonnet-5-6) or
  # GEMINI_API_KEY (gemini-3.8-flash). OPENAI_BASE_URL and OPENAI_MODEL name any other that is compatible with OpenAI's.
  default:
    provider: auto

agents:
  support:
    instructions: You help the customers of a shoe shop. Look things up with your tools, and answer briefly.
    tools: [check_stock, delivery_time, find_customer, place_order, refund, send_mail]
    max_rounds: 10

totals:
  refunded: {tools: [refund], sum: args.amount, per: user, window: 720h}

policies:
  # An approver may change how much, and never whose order or account it is.
  - {tools: [refund], editable: [amount, reason]}
  - {tools: [place_order], editable: [product, size, pairs]}

  - tools: [refund]
    lock: "'order-' + string(args.order_id)"
    facts:
      order: {call: get_order, args: {order_id: "{{ args.order_id }}"}, watch: [refundable_eur]}
    verify: {call: find_refund, args: {call_id: "{{ call.id }}"}, succeeded: result.found, failed: "!result.found", after: 1m}
    undo: {call: cancel_refund, args: {refund_id: "{{ result.refund_id }}"}}

  # The first of these that matches decides. A customer who is signed in gets up to 50 EUR a month with nobody asked.
  - {tools: [refund], when: user == "", action: require_approval}
  - tools: [refund]
    when: facts.order.customer != user
    action: deny
    reason: That order is not this customer's.
  - tools: [refund]
    when: totals.refunded > 50
    action: require_approval
    reason: This customer's refunds would pass 50 EUR in 30 days.
  - {tools: [refund], action: allow}

  # The agent must have the order's number from the customer or from a tool, and cannot make one up.
  - {tools: [refund], agents: [support], grounded: [order_id]}
