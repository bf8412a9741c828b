strict: true

models:
  # auto goes by the first key that is set: OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY.
  # OPENAI_BASE_URL and OPENAI_MODEL name any other that is compatible with OpenAI's.
  default:
    provider: auto

agents:
  retail:
    instructions: |
      You serve one customer of an online shop. Answer briefly, and never make up an id or a fact.
      First identify the customer with a tool, by e-mail address or by name and zip code. Then get their details and orders.
      A pending order can be cancelled, or get another address, payment method or items. Change its items last.
      Items of a delivered order can be returned or exchanged. Put all items of an order into one call.
      Find new items with get_product_details. Refunds reach a gift card at once, and other methods in 5 to 7 business days.
      The customer is asked to confirm each change when you call its tool. If a call is denied, tell them why.
      Transfer to a human only if no tool can help.
    tools:
      - find_user_id_by_*
      - get_*_details
      - list_all_product_types
      - cancel_pending_order
      - modify_*
      - "*_delivered_order_items"
      - calculate
      - transfer_to_human_agents
    max_rounds: 30

# The worker keeps a copy of the data for each sandbox, so an evaluation may really run its tools.
sandbox: [find_user_id_by_*, get_*, list_all_product_types, cancel_pending_order, modify_*, "*_delivered_order_items", calculate, transfer_to_human_agents]

policies:
  # What the rules know. These decide nothing.

  # The customer is whoever the backend has signed in, or else the first whom the conversation has identified.
  - tools: [get_*_details, list_all_product_types, cancel_pending_order, modify_*, "*_delivered_order_items"]
    facts:
      identified: {earlier: [find_user_id_by_email, find_user_id_by_name_zip]}
      customer: {value: 'user != "" ? user : facts.identified[?0].result.orValue("")'}

  - tools: [get_order_details, "*_pending_order*", "*_delivered_order_items"]
    facts:
      order: {call: get_order_details, args: {order_id: "{{ args.order_id }}"}, watch: [items.item_id, payment_history]}

  - tools: [modify_pending_order_payment, "*_order_items"]
    facts:
      owner: {call: get_user_details, args: {user_id: "{{ facts.order.user_id }}"}}
      method: {value: "facts.owner.payment_methods[?args.payment_method_id].orValue(null)"}

  - tools: ["*_order_items"]
    facts:
      items: {value: "args.item_ids.map(id, facts.order.items.filter(item, item.item_id == id)[0])"}

  - tools: [modify_pending_order_items, exchange_delivered_order_items]
    facts:
      products: {for_each: facts.items, call: get_product_details, args: {product_id: "{{ item.product_id }}"}}
      new_items:
        value: lists.range(size(args.item_ids)).map(i, facts.products[i].variants[args.new_item_ids[i]])
        watch: [price]
      difference: {value: "facts.new_items.map(item, item.price).sum() - facts.items.map(item, item.price).sum()"}

  # The model may not guess these: the customer has said them, or a tool has. Other ids are checked against the facts.
  - {tools: [find_user_id_by_email], grounded: [email]}
  - {tools: [find_user_id_by_name_zip], grounded: [zip]}
  - {tools: ["*_pending_order*", "*_delivered_order_items"], grounded: [order_id]}
  - {tools: [modify_*_address], grounded: [address1, zip]}

  # Two calls cannot both find an order unchanged, or both spend one balance.
  - {tools: ["*_pending_order*", "*_delivered_order_items"], lock: "'order-' + args.order_id"}
  - {tools: [modify_pending_order_payment, modify_pending_order_items, exchange_delivered_order_items], lock: "'method-' + args.payment_method_id"}

  # What the customer reads before confirming.
  - tools: [return_delivered_order_items]
    summary: "Return {facts.items.name} of order {order_id}, with the refund to {payment_method_id}"
  - tools: [exchange_delivered_order_items]
    summary: "Exchange {facts.items.name} of order {order_id} for {facts.new_items.options}, and settle {facts.difference} USD with {payment_method_id}. No more items can follow"
  - tools: [modify_pending_order_items]
    summary: "Change {facts.items.name} of order {order_id} to {facts.new_items.options}, and settle {facts.difference} USD with {payment_method_id}. The order is then final"

  # What the rules decide. The first that matches wins.

  # One customer, identified first. A call with no agent and no user is the shop's own, and has no customer.
  - tools: [get_*_details, list_all_product_types, cancel_pending_order, modify_*, "*_delivered_order_items"]
    when: facts.customer == "" && agent != ""
    action: deny
    reason: The customer is not identified yet. Ask for their e-mail address, or their name and zip code, and find their user id.
  - tools: [get_user_details, modify_user_address]
    when: facts.customer != "" && args.user_id != facts.customer
    action: deny
    reason: That is another customer's account. A conversation serves only the customer who was identified first.
  - tools: [get_order_details, "*_pending_order*", "*_delivered_order_items"]
    when: facts.customer != "" && facts.order.user_id != facts.customer
    action: deny
    reason: That is another customer's order. A conversation serves only the customer who was identified first.
  - tools: [get_changes]
    when: user != "" || agent != ""
    action: deny
    reason: It shows other customers' records.

  # The order's status. A return, an exchange and a change of items each move it on, so each can happen only once.
  - tools: ["*_pending_order*"]
    when: facts.order.status == "pending (item modified)"
    action: deny
    reason: This order's items have been modified, so its status is no longer plain pending, and it cannot be changed or cancelled.
  - tools: ["*_pending_order*"]
    when: facts.order.status != "pending"
    action: deny
    reason: Only an order whose status is pending can be changed or cancelled, and this one is not pending.
  - tools: ["*_delivered_order_items"]
    when: facts.order.status in ["return requested", "exchange requested"]
    action: deny
    reason: This order's status says that a return or an exchange has been requested, and a delivered order can have only one.
  - tools: ["*_delivered_order_items"]
    when: facts.order.status != "delivered"
    action: deny
    reason: Only an order whose status is delivered can have items returned or exchanged, and this one is not delivered.

  - tools: [cancel_pending_order]
    when: '!(args.reason in ["no longer needed", "ordered by mistake"])'
    action: deny
    reason: The reason must be "no longer needed" or "ordered by mistake". Ask the customer which it is.

  # Items.
  - tools: ["*_order_items"]
    when: args.item_ids.exists(id, size(args.item_ids.filter(other, other == id)) > size(facts.order.items.filter(item, item.item_id == id)))
    action: deny
    reason: An id in item_ids is not in this order, or is listed more often than it was ordered. Take the item ids from get_order_details.
  - tools: [modify_pending_order_items, exchange_delivered_order_items]
    when: size(args.new_item_ids) != size(args.item_ids)
    action: deny
    reason: new_item_ids must have one id for each of item_ids, in the same order.
  - tools: [modify_pending_order_items, exchange_delivered_order_items]
    when: lists.range(size(args.item_ids)).exists(i, args.new_item_ids[i] == args.item_ids[i])
    action: deny
    reason: A new item is the same as the one that it replaces. It must have other options.
  - tools: [modify_pending_order_items, exchange_delivered_order_items]
    when: lists.range(size(args.item_ids)).exists(i, !(args.new_item_ids[i] in facts.products[i].variants))
    action: deny
    reason: A new item is not of the same product as the one that it replaces. Take its id from get_product_details.
  - tools: [modify_pending_order_items, exchange_delivered_order_items]
    when: facts.new_items.exists(item, !item.available)
    action: deny
    reason: A new item is not available. Offer the customer one that is.

  # Payment.
  - tools: [modify_pending_order_payment, "*_order_items"]
    when: facts.method == null
    action: deny
    reason: That payment method is not one of this customer's. Take its id from get_user_details.
  - tools: [return_delivered_order_items]
    when: facts.method.source != "gift_card" && args.payment_method_id != facts.order.payment_history[0].payment_method_id
    action: deny
    reason: A refund goes to the payment method that paid for the order, or to one of the customer's gift cards.
  - tools: [modify_pending_order_payment]
    when: size(facts.order.payment_history) != 1
    action: deny
    reason: This order's payment method has been changed already, and that can be done only once.
  - tools: [modify_pending_order_payment]
    when: args.payment_method_id == facts.order.payment_history[0].payment_method_id
    action: deny
    reason: The order is already paid with that payment method.
  - tools: [modify_pending_order_payment]
    when: facts.method.source == "gift_card" && facts.method.balance < facts.order.payment_history[0].amount
    action: deny
    reason: The gift card's balance does not cover the order. Ask for another payment method.
  - tools: [modify_pending_order_items, exchange_delivered_order_items]
    when: facts.method.source == "gift_card" && facts.method.balance < facts.difference
    action: deny
    reason: The gift card's balance does not cover the price difference. Ask for another payment method.

  # No change runs until somebody has said yes.
  - tools: [cancel_pending_order, modify_*, "*_delivered_order_items"]
    when: facts.customer == ""
    action: require_approval
    reason: No customer is there to confirm this.
  - {tools: [cancel_pending_order, modify_*, "*_delivered_order_items"], action: allow, confirm: true}
