package expr

import (
	"fmt"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts/api"
)

// Decimal evaluates an expression that must give a number, or a text that is one.
func (e *Expr) Decimal(variables Variables) (decimal.Decimal, error) {
	value, err := e.Value(variables)
	if err != nil {
		return decimal.Zero, err
	}
	if !decimalText.MatchString(api.Text(value)) {
		return decimal.Zero, fmt.Errorf("%s gives no number", e.Source)
	}
	return decimal.NewFromString(api.Text(value))
}
