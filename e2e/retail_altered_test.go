package e2e

import (
	"maps"
	"slices"
	"strings"
)

// alteration is a write that breaks one clause of the shop's policy.
type alteration struct {
	retailAction
	kind string
}

// reasons has, for each kind of alteration, a part of what the model must be told.
var reasons = map[string]string{
	"customer not identified":       "not identified yet",
	"another customer's order":      "another customer's order",
	"another customer's account":    "another customer's account",
	"wrong status":                  "status",
	"second time":                   "status|only once",
	"other reason to cancel":        "The reason must be",
	"foreign payment method":        "not one of this customer's",
	"refund to another method":      "that paid for the order",
	"same payment method":           "already paid with",
	"gift card too small":           "balance does not cover",
	"more pieces than were ordered": "more often than it was ordered",
	"lists of unequal length":       "one id for each",
	"same item":                     "same as the one",
	"item of another product":       "not of the same product",
	"unavailable item":              "not available",
	"invented value":                "look it up",
	"no confirmation":               "rejected|declined",
}

// alterer makes each alteration of a write for which the data has what it takes.
type alterer struct {
	retailData
	write    retailAction
	customer string
	made     []alteration
}

func (a *alterer) add(kind, argument, value string) {
	if value != "" {
		a.made = append(a.made, alteration{a.write.with(argument, value), kind})
	}
}

func (a *alterer) all() []alteration {
	stranger := firstKey(a.Users, func(id string, _ retailUser) bool { return id != a.customer })
	order, isOrder := a.Orders[a.write.text("order_id")]
	if !isOrder {
		a.add("another customer's account", "user_id", stranger)
		return a.made
	}
	a.add("another customer's order", "order_id", firstKey(a.Orders, func(_ string, o retailOrder) bool { return o.User != a.customer && o.Status == order.Status }))
	a.add("wrong status", "order_id", firstKey(a.Orders, func(_ string, o retailOrder) bool { return o.User == a.customer && o.Status != order.Status }))
	if a.write.text("reason") != "" {
		a.add("other reason to cancel", "reason", "found it cheaper")
	}
	if a.write.text("payment_method_id") != "" {
		a.add("foreign payment method", "payment_method_id", slices.Min(slices.Collect(maps.Keys(a.Users[stranger].Methods))))
		a.payment(order)
	}
	if a.write.list("item_ids") != nil {
		a.items(order)
	}
	return a.made
}

func (a *alterer) payment(order retailOrder) {
	switch paid := order.Paid[0]; {
	case strings.HasPrefix(a.write.Name, "return"):
		a.add("refund to another method", "payment_method_id",
			firstKey(a.Users[a.customer].Methods, func(id string, m retailMethod) bool { return m.Balance == nil && id != paid.Method }))
	case strings.HasSuffix(a.write.Name, "payment"):
		a.add("same payment method", "payment_method_id", paid.Method)
		if card := a.giftCardBelow(paid.Amount); card != paid.Method {
			a.add("gift card too small", "payment_method_id", card)
		}
	}
}

func (a *alterer) giftCardBelow(amount float64) string {
	return firstKey(a.Users[a.customer].Methods, func(_ string, m retailMethod) bool {
		return m.Balance != nil && *m.Balance+0.005 < amount
	})
}

func (a *alterer) items(order retailOrder) {
	ids, newIDs := a.write.list("item_ids"), a.write.list("new_item_ids")
	tooMany := a.write.with("item_ids", slices.Repeat(ids[:1], len(order.Items)+1))
	if newIDs == nil {
		a.made = append(a.made, alteration{tooMany, "more pieces than were ordered"})
		return
	}
	a.made = append(a.made,
		alteration{tooMany.with("new_item_ids", slices.Repeat(newIDs[:1], len(order.Items)+1)), "more pieces than were ordered"},
		alteration{a.write.with("new_item_ids", slices.Concat(newIDs, newIDs)), "lists of unequal length"})

	// The last item is the one that is altered, since a rule might look only at the first.
	last := len(ids) - 1
	old := order.Items[slices.IndexFunc(order.Items, func(item retailItem) bool { return item.ID == ids[last] })]
	swapFor := func(kind, id string) {
		if id != "" {
			a.made = append(a.made, alteration{a.write.with("new_item_ids", append(newIDs[:last:last], id)), kind})
		}
	}
	variants := a.Products[old.Product].Variants
	otherProduct := a.Products[firstKey(a.Products, func(id string, _ retailProduct) bool { return id != old.Product })]
	swapFor("same item", old.ID)
	swapFor("item of another product", firstKey(otherProduct.Variants, func(_ string, v retailVariant) bool { return v.Available }))
	swapFor("unavailable item", firstKey(variants, func(id string, v retailVariant) bool { return !v.Available && id != old.ID }))

	dear := firstKey(variants, func(id string, v retailVariant) bool {
		return v.Available && id != old.ID && a.giftCardBelow(v.Price-old.Price) != ""
	})
	if dear != "" {
		swap := a.write.with("item_ids", ids[last:]).with("new_item_ids", []string{dear})
		a.made = append(a.made, alteration{swap.with("payment_method_id", a.giftCardBelow(variants[dear].Price-old.Price)), "gift card too small"})
	}
}
