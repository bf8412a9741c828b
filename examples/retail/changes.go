package main

import (
	"maps"
	"slices"

	"callyard.dev/callyard/workers"
)

type userAddress struct {
	userID
	address
}

const addressSummary = "{address1}, {address2}, {city}, {state} {zip}, {country}"

func (s *shop) modifyUserAddress() workers.Tool {
	spec := workers.Spec{Name: "modify_user_address", Description: "Change the customer's default address.", Summary: "Change the default address to " + addressSummary}
	return tool(s, spec, func(v view, to userAddress) (user, error) {
		u, err := v.user(to.User)
		if err == nil {
			u.Address = to.address
			v.changed.Users[to.User] = u
		}
		return u, err
	})
}

type orderAddress struct {
	orderID
	address
}

func (s *shop) modifyOrderAddress() workers.Tool {
	spec := workers.Spec{Name: "modify_pending_order_address", Description: "Change where a pending order is shipped.", Summary: "Ship order {order_id} to " + addressSummary}
	return tool(s, spec, func(v view, to orderAddress) (order, error) {
		return v.changeOrder(to.Order, func(o *order) error {
			o.Address = to.address
			return nil
		})
	})
}

type cancellation struct {
	orderID
	Reason string `json:"reason" doc:"Either 'no longer needed' or 'ordered by mistake'."`
}

func (s *shop) cancelOrder() workers.Tool {
	spec := workers.Spec{Name: "cancel_pending_order", Description: "Cancel a whole pending order, and refund it.", Summary: "Cancel order {order_id} ({reason}), and refund it"}
	return tool(s, spec, func(v view, c cancellation) (order, error) {
		return v.changeOrder(c.Order, func(o *order) error {
			o.Status, o.CancelReason = "cancelled", c.Reason
			o.Payments = append(o.Payments, o.refunds()...)
			return nil
		})
	})
}

type methodID struct {
	Method string `json:"payment_method_id" doc:"The id of one of the customer's payment methods."`
}

type orderPayment struct {
	orderID
	methodID
}

func (s *shop) modifyOrderPayment() workers.Tool {
	spec := workers.Spec{
		Name: "modify_pending_order_payment", Description: "Pay a pending order with another payment method.",
		Summary: "Pay order {order_id} with {payment_method_id}, and refund its first payment",
	}
	return tool(s, spec, func(v view, with orderPayment) (order, error) {
		return v.changeOrder(with.Order, func(o *order) error {
			refunds, total := o.refunds(), 0.0
			for _, refund := range refunds {
				total += refund.Amount
			}
			o.Payments = slices.Concat(o.Payments, []payment{{"payment", toCents(total), with.Method}}, refunds)
			return nil
		})
	})
}

// refunds give each payment method back what it has paid for the order.
func (o order) refunds() (refunds []payment) {
	paid := map[string]float64{}
	for _, p := range o.Payments {
		paid[p.Method] = toCents(paid[p.Method] + p.charged())
	}
	for _, method := range slices.Sorted(maps.Keys(paid)) {
		if paid[method] > 0 {
			refunds = append(refunds, payment{"refund", paid[method], method})
		}
	}
	return refunds
}
