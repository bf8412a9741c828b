package main

import (
	"context"
	"database/sql"
	"errors"

	"callyard.dev/callyard/workers"
)

type article struct {
	Product string `json:"product" doc:"The shoe's name." enum:"Trail Runner,City Loafer,Winter Boot"`
	Size    int    `json:"size" doc:"EU shoe size." minimum:"30" maximum:"50"`
}

type stock struct {
	article
	Pairs int     `json:"pairs_in_stock"`
	Price float64 `json:"price_eur"`
}

func (s shop) checkStock() workers.Tool {
	spec := workers.Spec{Name: "check_stock", Description: "Get the price of a shoe, and how many pairs are in stock in a size.", Effect: workers.Read}
	return workers.Func(spec, func(ctx context.Context, a article) (stock, error) {
		found := stock{article: a}
		err := s.db.QueryRowContext(ctx, "SELECT pairs, cents / 100.0 FROM stock WHERE product = ? AND size = ?", a.Product, a.Size).
			Scan(&found.Pairs, &found.Price)
		if errors.Is(err, sql.ErrNoRows) {
			return found, workers.Fail("We do not carry the %s in size %d.", a.Product, a.Size)
		}
		return found, err
	})
}

type destination struct {
	Postcode string `json:"postcode" doc:"A German postcode of five digits." pattern:"^[0-9]{5}$"`
}

type delivery struct {
	destination
	Days int `json:"working_days"`
}

func deliveryTime() workers.Tool {
	// The warehouse is in Berlin, and a postcode's first digit is its region.
	daysByRegion := [10]int{2, 1, 2, 2, 3, 3, 3, 4, 4, 3}
	spec := workers.Spec{Name: "delivery_time", Description: "Get how many working days a delivery to a postcode takes.", Effect: workers.Read}
	return workers.Func(spec, func(_ context.Context, to destination) (delivery, error) {
		return delivery{to, daysByRegion[to.Postcode[0]-'0']}, nil
	})
}

type address struct {
	Email string `json:"email" doc:"The customer's e-mail address." format:"email"`
}

type customer struct {
	ID       int64  `json:"customer_id"`
	Name     string `json:"name"`
	Postcode string `json:"postcode"`
}

func (s shop) findCustomer() workers.Tool {
	spec := workers.Spec{Name: "find_customer", Description: "Find a customer's id, name and postcode by e-mail address.", Effect: workers.Read}
	return workers.Func(spec, func(ctx context.Context, a address) (found customer, err error) {
		err = s.db.QueryRowContext(ctx, "SELECT id, name, postcode FROM customers WHERE email = ?", a.Email).
			Scan(&found.ID, &found.Name, &found.Postcode)
		if errors.Is(err, sql.ErrNoRows) {
			return found, workers.Fail("No customer has the address %s.", a.Email)
		}
		return found, err
	})
}
