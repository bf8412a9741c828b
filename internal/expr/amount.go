package expr

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/shopspring/decimal"
)

var (
	tooLarge   = decimal.New(1, maxDigits).Rat()
	errTooLong = fmt.Errorf("a number has more than %d digits before or after its point", maxDigits)
)

// Decimal evaluates an expression that must give a number, or a text that is one. It reads the numbers in JSON
// digit for digit. No error quotes the value, which may be sensitive.
func (e *Expr) Decimal(given Variables) (decimal.Decimal, error) {
	variables := Variables{}
	for name, value := range given {
		if known, ok := value.(decoded); ok {
			value = known.source
		}
		variables[name] = digitForDigit{value}
	}
	variables[Decimals] = inAmount
	value, err := e.evaluate(variables)
	if errors.As(err, new(missingKey)) {
		return decimal.Zero, fmt.Errorf("%s gives no number, since a member that it reads is missing", e.Source)
	} else if err != nil {
		return decimal.Zero, err
	}
	number := exact(value)
	if number == nil {
		return decimal.Zero, fmt.Errorf("%s gives %s", e.Source, noNumber(value))
	}
	if _, ends := number.FloatPrec(); !ends { // a third has no last digit
		number = exact(nearest(value))
	}
	if !fits(number) {
		return decimal.Zero, fmt.Errorf("%s: %w", e.Source, errTooLong)
	}
	places, _ := number.FloatPrec()
	return decimal.NewFromBigRat(number, int32(places)), nil
}

// MayGiveNumber is false for an expression that [Expr.Decimal] is known to refuse.
func (e *Expr) MayGiveNumber() bool {
	return slices.Contains([]types.Kind{types.DynKind, types.IntKind, types.UintKind, types.DoubleKind, types.StringKind}, e.tree.OutputType().Kind())
}

func fits(number *big.Rat) bool {
	places, _ := number.FloatPrec()
	return places <= maxDigits && new(big.Rat).Abs(number).Cmp(tooLarge) < 0
}

// digitForDigit is a variable whose numbers are not to be rounded.
type digitForDigit struct{ value any }

// unrounded is [rounded] that keeps every digit.
func unrounded(written json.Number) any {
	if whole, err := written.Int64(); err == nil {
		return whole
	}
	number := exact(types.String(written))
	if number == nil || !fits(number) {
		return types.WrapErr(errTooLong)
	}
	return fraction(number)
}

func noNumber(value ref.Val) string {
	switch value.Type() {
	case types.NullType:
		return "null, and no number"
	case types.BoolType:
		return "true or false, and no number"
	case types.StringType:
		return fmt.Sprintf("text that is no number such as 19.90, with at most %d digits on each side of its point", maxDigits)
	case types.DoubleType:
		return "infinity or NaN, and no number"
	case types.MapType:
		return "an object, and no number"
	}
	return fmt.Sprintf("a %s, and no number", value.Type().TypeName())
}
