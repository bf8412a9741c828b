package main

import (
	"context"
	"database/sql"
	"errors"
	"math"

	"callyard.dev/callyard/workers"
)

type newOrder struct {
	Customer int64 `json:"customer_id" doc:"The id that find_customer gave."`
	article
	Pairs int `json:"pairs" doc:"How many pairs." minimum:"1" maximum:"10"`
}

type order struct {
	ID    int64   `json:"order_id"`
	Total float64 `json:"total_eur"`
}

// placeOrder is idempotent: it stores the call's id, and a second attempt finds the first one's order.
func (s shop) placeOrder() workers.Tool {
	spec := workers.Spec{
		Name: "place_order", Description: "Order shoes for a customer.", Effect: workers.Idempotent,
		Summary: "Order {pairs} × {product}, size {size}, for customer {customer_id}",
	}
	return workers.Func(spec, func(ctx context.Context, o newOrder) (placed order, err error) {
		call := workers.CallOf(ctx).ID
		err = s.change(ctx, func(tx *sql.Tx) error {
			err := tx.QueryRow("SELECT id, cents / 100.0 FROM orders WHERE call_id = ?", call).Scan(&placed.ID, &placed.Total)
			if !errors.Is(err, sql.ErrNoRows) {
				return err
			}
			var cents int64
			err = tx.QueryRow("UPDATE stock SET pairs = pairs - ?1 WHERE product = ?2 AND size = ?3 AND pairs >= ?1 RETURNING cents * ?1",
				o.Pairs, o.Product, o.Size).Scan(&cents)
			if err != nil {
				return failIfNone(err, "There are not enough pairs in stock.")
			}
			placed.Total = euros(cents)
			return failIfNone(tx.QueryRow(`INSERT INTO orders (call_id, customer_id, product, size, pairs, cents)
				SELECT ?, id, ?, ?, ?, ? FROM customers WHERE id = ? RETURNING id`,
				call, o.Product, o.Size, o.Pairs, cents, o.Customer).Scan(&placed.ID), "There is no such customer.")
		})
		return placed, err
	})
}

type newRefund struct {
	Order  int64   `json:"order_id" doc:"The order's number."`
	Amount float64 `json:"amount" doc:"In euros." minimum:"0.01" maximum:"100000"`
	Reason string  `json:"reason,omitempty" doc:"Why the customer gets money back."`
}

type refunded struct {
	ID   int64   `json:"refund_id"`
	Left float64 `json:"refundable_eur"`
}

func (s shop) refund() workers.Tool {
	spec := workers.Spec{Name: "refund", Description: "Pay back part or all of an order.", Summary: "Refund {amount} EUR on order {order_id}"}
	return workers.Func(spec, func(ctx context.Context, r newRefund) (done refunded, err error) {
		cents := int64(math.Round(r.Amount * 100))
		err = s.change(ctx, func(tx *sql.Tx) error {
			var left int64
			err := tx.QueryRow("SELECT cents - (SELECT coalesce(sum(cents), 0) FROM refunds WHERE order_id = ?1) FROM orders WHERE id = ?1", r.Order).Scan(&left)
			if err != nil {
				return failIfNone(err, "There is no such order.")
			}
			if cents > left {
				return workers.Fail("Only %.2f EUR of this order can still be refunded.", euros(left))
			}
			done.Left = euros(left - cents)
			return tx.QueryRow("INSERT INTO refunds (call_id, order_id, cents, reason) VALUES (?, ?, ?, ?) RETURNING id",
				workers.CallOf(ctx).ID, r.Order, cents, r.Reason).Scan(&done.ID)
		})
		return done, err
	})
}

type mail struct {
	To      string `json:"to" doc:"The recipient's e-mail address." format:"email"`
	Subject string `json:"subject" doc:"One line." pattern:"^[^\\r\\n]+$" maxLength:"200"`
	Body    string `json:"body" doc:"Plain text."`
}

func (s shop) sendMail() workers.Tool {
	spec := workers.Spec{Name: "send_mail", Description: "Send an e-mail from the shop.", Summary: `Mail "{subject}" to {to}`}
	return workers.Func(spec, func(ctx context.Context, m mail) (string, error) {
		return "The mail is in the outbox.", s.change(ctx, func(tx *sql.Tx) error {
			_, err := tx.Exec("INSERT INTO outbox (call_id, recipient, subject, body) VALUES (?, ?, ?, ?)", workers.CallOf(ctx).ID, m.To, m.Subject, m.Body)
			return err
		})
	})
}

// failIfNone tells the model when a query found no row.
func failIfNone(err error, message string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return workers.Fail("%s", message)
	}
	return err
}
