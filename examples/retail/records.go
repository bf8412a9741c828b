package main

import "math"

// records have the shape of the db.json of tau2-bench's retail domain.
type records struct {
	Products map[string]product `json:"products,omitempty"`
	Users    map[string]user    `json:"users"`
	Orders   map[string]order   `json:"orders"`
}

type product struct {
	Name     string             `json:"name"`
	ID       string             `json:"product_id"`
	Variants map[string]variant `json:"variants"`
}

type variant struct {
	ID        string            `json:"item_id"`
	Options   map[string]string `json:"options"`
	Available bool              `json:"available"`
	Price     float64           `json:"price"`
}

type user struct {
	ID             string                   `json:"user_id"`
	Name           name                     `json:"name"`
	Address        address                  `json:"address"`
	Email          string                   `json:"email"`
	PaymentMethods map[string]paymentMethod `json:"payment_methods"`
	Orders         []string                 `json:"orders"`
}

type name struct {
	First string `json:"first_name" doc:"The customer's first name."`
	Last  string `json:"last_name" doc:"The customer's last name."`
}

type address struct {
	Line1   string `json:"address1" doc:"Number and street."`
	Line2   string `json:"address2" doc:"Suite or apartment. It may be empty."`
	City    string `json:"city" doc:"The city."`
	State   string `json:"state" doc:"Two letters, such as TX."`
	Country string `json:"country" doc:"Such as USA."`
	Zip     string `json:"zip" doc:"The zip code."`
}

type paymentMethod struct {
	Source   string `json:"source"`
	ID       string `json:"id"`
	Brand    string `json:"brand,omitempty"`
	LastFour string `json:"last_four,omitempty"`
	// Balance is a gift card's.
	Balance *float64 `json:"balance,omitempty"`
}

type order struct {
	ID           string        `json:"order_id"`
	User         string        `json:"user_id"`
	Address      address       `json:"address"`
	Items        []item        `json:"items"`
	Status       string        `json:"status"`
	Fulfillments []fulfillment `json:"fulfillments"`
	Payments     []payment     `json:"payment_history"`

	CancelReason          string   `json:"cancel_reason,omitempty"`
	ExchangeItems         []string `json:"exchange_items,omitempty"`
	ExchangeNewItems      []string `json:"exchange_new_items,omitempty"`
	ExchangePaymentMethod string   `json:"exchange_payment_method_id,omitempty"`
	ExchangeDifference    *float64 `json:"exchange_price_difference,omitempty"`
	ReturnItems           []string `json:"return_items,omitempty"`
	ReturnPaymentMethod   string   `json:"return_payment_method_id,omitempty"`
}

type item struct {
	Name    string            `json:"name"`
	Product string            `json:"product_id"`
	ID      string            `json:"item_id"`
	Price   float64           `json:"price"`
	Options map[string]string `json:"options"`
}

type fulfillment struct {
	Tracking []string `json:"tracking_id"`
	Items    []string `json:"item_ids"`
}

type payment struct {
	Type   string  `json:"transaction_type"`
	Amount float64 `json:"amount"`
	Method string  `json:"payment_method_id"`
}

// charged is negative for a refund.
func (p payment) charged() float64 {
	if p.Type == "refund" {
		return -p.Amount
	}
	return p.Amount
}

// toCents drops what adding doubles has left over. Adding 0 turns -0 into 0.
func toCents(dollars float64) float64 { return math.Round(dollars*100)/100 + 0 }
