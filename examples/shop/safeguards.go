package main

import (
	"context"
	"database/sql"
	"errors"

	"callyard.dev/callyard/workers"
)

// These tools are for the rules in callyard.yaml. The agent is not given them.

type orderNumber struct {
	Order int64 `json:"order_id" doc:"The order's number."`
}

type orderState struct {
	Customer   string  `json:"customer"`
	Total      float64 `json:"total_eur"`
	Refundable float64 `json:"refundable_eur"`
}

func (s shop) getOrder() workers.Tool {
	spec := workers.Spec{Name: "get_order", Description: "Get whose order it is, and how much of it can be refunded.", Effect: workers.Read}
	return workers.Func(spec, func(ctx context.Context, o orderNumber) (found orderState, err error) {
		err = s.db.QueryRowContext(ctx, `SELECT email, cents / 100.0, (cents - (SELECT coalesce(sum(cents), 0) FROM refunds WHERE order_id = ?1)) / 100.0
			FROM orders JOIN customers ON customers.id = customer_id WHERE orders.id = ?1`, o.Order).
			Scan(&found.Customer, &found.Total, &found.Refundable)
		return found, failIfNone(err, "There is no such order.")
	})
}

type refundKey struct {
	Call string `json:"call_id" doc:"The id of the call that asked for the refund."`
}

type foundRefund struct {
	Found bool  `json:"found"`
	ID    int64 `json:"refund_id,omitempty"`
}

func (s shop) findRefund() workers.Tool {
	spec := workers.Spec{Name: "find_refund", Description: "Find out whether a call has made a refund.", Effect: workers.Read}
	return workers.Func(spec, func(ctx context.Context, key refundKey) (refund foundRefund, err error) {
		err = s.db.QueryRowContext(ctx, "SELECT true, id FROM refunds WHERE call_id = ?", key.Call).Scan(&refund.Found, &refund.ID)
		if errors.Is(err, sql.ErrNoRows) {
			return refund, nil
		}
		return refund, err
	})
}

type refundNumber struct {
	ID int64 `json:"refund_id" doc:"The number that refund gave."`
}

func (s shop) cancelRefund() workers.Tool {
	spec := workers.Spec{Name: "cancel_refund", Description: "Take back a refund that was made.", Effect: workers.Idempotent, Summary: "Cancel refund {refund_id}"}
	return workers.Func(spec, func(ctx context.Context, r refundNumber) (string, error) {
		return "The refund is cancelled.", s.change(ctx, func(tx *sql.Tx) error {
			return failIfNone(tx.QueryRow("UPDATE refunds SET cents = 0 WHERE id = ? RETURNING id", r.ID).Scan(&r.ID), "There is no such refund.")
		})
	})
}
