package main

import (
	"math"
	"slices"

	"callyard.dev/callyard/workers"
)

type orderItems struct {
	orderID
	Items []string `json:"item_ids" doc:"Item ids from the order. Repeat an id for each piece." minItems:"1" maxItems:"100"`
	methodID
}

func (s *shop) returnItems() workers.Tool {
	spec := workers.Spec{Name: "return_delivered_order_items", Description: "Return items of a delivered order for a refund. Once for each order."}
	return tool(s, spec, func(v view, r orderItems) (order, error) {
		return v.changeOrder(r.Order, func(o *order) error {
			o.Status, o.ReturnItems, o.ReturnPaymentMethod = "return requested", sorted(r.Items), r.Method
			return nil
		})
	})
}

type swap struct {
	orderItems
	NewItems []string `json:"new_item_ids" doc:"For each of item_ids, another item of the same product." minItems:"1" maxItems:"100"`
}

func (s *shop) exchangeItems() workers.Tool {
	spec := workers.Spec{Name: "exchange_delivered_order_items", Description: "Exchange items of a delivered order. Once for each order."}
	return tool(s, spec, func(v view, e swap) (order, error) {
		return v.changeOrder(e.Order, func(o *order) error {
			_, difference, err := v.swapped(*o, e)
			o.Status, o.ExchangeItems, o.ExchangeNewItems = "exchange requested", sorted(e.Items), sorted(e.NewItems)
			o.ExchangePaymentMethod, o.ExchangeDifference = e.Method, &difference
			return err
		})
	})
}

func (s *shop) modifyItems() workers.Tool {
	spec := workers.Spec{Name: "modify_pending_order_items", Description: "Replace items of a pending order. After that the order cannot be changed or cancelled."}
	return tool(s, spec, func(v view, m swap) (order, error) {
		return v.changeOrder(m.Order, func(o *order) error {
			items, difference, err := v.swapped(*o, m)
			settled := payment{"refund", math.Abs(difference), m.Method}
			if difference > 0 {
				settled.Type = "payment"
			}
			o.Status, o.Items, o.Payments = "pending (item modified)", items, append(o.Payments, settled)
			return err
		})
	})
}

// swapped returns an order's items after a swap, and how much more they cost. It fails only where there is no price to go by.
func (v view) swapped(o order, s swap) (items []item, difference float64, _ error) {
	if len(s.Items) != len(s.NewItems) {
		return nil, 0, workers.Fail("item_ids has %d ids, and new_item_ids has %d.", len(s.Items), len(s.NewItems))
	}
	items, left := slices.Clone(o.Items), slices.Clone(o.Items)
	for i, id := range s.Items {
		at := slices.IndexFunc(left, func(old item) bool { return old.ID == id })
		if at < 0 {
			return nil, 0, workers.Fail("The order has no item %s, or not that many.", id)
		}
		p, with, err := v.item(s.NewItems[i])
		if err != nil {
			return nil, 0, err
		}
		difference += with.Price - left[at].Price
		items[at], left[at] = item{p.Name, p.ID, with.ID, with.Price, with.Options}, item{}
	}
	return items, toCents(difference), nil
}

func sorted(ids []string) []string { return slices.Sorted(slices.Values(ids)) }
