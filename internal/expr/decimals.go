package expr

import (
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// A decimal often travels as text, such as "20.00". It stays text, so that what works on text still does,
// but comparisons and arithmetic read it as its exact number.

// Decimals is the variable that holds a func() []string: the texts that stand where a number could. No expression can name it.
const Decimals = "@decimals"

var noDecimals = types.DefaultTypeAdapter.NativeToValue(map[string]bool{})

// comparisons say, for each operator, which results of a comparison make it hold.
var comparisons = map[string]func(sign int) bool{
	operators.Less:          func(sign int) bool { return sign < 0 },
	operators.LessEquals:    func(sign int) bool { return sign <= 0 },
	operators.Greater:       func(sign int) bool { return sign > 0 },
	operators.GreaterEquals: func(sign int) bool { return sign >= 0 },
	operators.Equals:        func(sign int) bool { return sign == 0 },
	operators.NotEquals:     func(sign int) bool { return sign != 0 },
	operators.In:            nil,
}

// inAmount is the value of [Decimals] for an amount, in which any text may be a number.
const inAmount = types.True

// decimals are the texts that may be read as numbers: a set of them, or [inAmount].
type decimals struct{ texts ref.Val }

func (d decimals) compare(operator string, a, b ref.Val) ref.Val {
	if operator == operators.In {
		return d.in(a, b)
	}
	holds := comparisons[operator]
	equality := operator == operators.Equals || operator == operators.NotEquals
	// Two texts are equal only letter for letter, since they may be ids.
	bothText := a.Type() == types.StringType && b.Type() == types.StringType
	asText := (d.has(a) || d.has(b)) && (!equality || !bothText)
	if asText || isNumeric(a.Type()) && isNumeric(b.Type()) && (isBeyondDouble(a) || isBeyondDouble(b)) {
		if x, y := exact(a), exact(b); x != nil && y != nil {
			return types.Bool(holds(x.Cmp(y)))
		}
	}
	a, b = nearest(a), nearest(b)
	if equality {
		return types.Bool((types.Equal(a, b) == types.True) == (operator == operators.Equals))
	}
	ordered, ok := a.(traits.Comparer)
	if !ok {
		return types.NoSuchOverloadErr()
	}
	result := ordered.Compare(b)
	if sign, ok := result.(types.Int); ok {
		return types.Bool(holds(int(sign)))
	}
	return result
}

func (d decimals) in(value, within ref.Val) ref.Val {
	if items, ok := within.(traits.Lister); ok && d.isNumber(value) {
		for each := items.Iterator(); each.HasNext() == types.True; {
			if d.compare(operators.Equals, value, each.Next()) == types.True {
				return types.True
			}
		}
		return types.False
	}
	if container, ok := within.(traits.Container); ok {
		return container.Contains(value)
	}
	return types.NoSuchOverloadErr()
}

func (d decimals) has(value ref.Val) bool {
	if value.Type() != types.StringType {
		return false
	} else if set, ok := d.texts.(traits.Container); ok {
		return set.Contains(value) == types.True
	}
	return exact(value) != nil
}
