package expr

import (
	"math/big"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// operation is one of + - * /, on exact numbers and as CEL has it.
type operation struct {
	exactly func(result, x, y *big.Rat) *big.Rat
	inCEL   func(a, b ref.Val) ref.Val
}

var arithmetic = map[string]operation{
	operators.Add:      {(*big.Rat).Add, byTrait(traits.Adder.Add)},
	operators.Subtract: {(*big.Rat).Sub, byTrait(traits.Subtractor.Subtract)},
	operators.Multiply: {(*big.Rat).Mul, byTrait(traits.Multiplier.Multiply)},
	operators.Divide:   {(*big.Rat).Quo, byTrait(traits.Divider.Divide)},
}

func byTrait[Trait any](method func(Trait, ref.Val) ref.Val) func(a, b ref.Val) ref.Val {
	return func(a, b ref.Val) ref.Val {
		if able, ok := nearest(a).(Trait); ok {
			return method(able, nearest(b))
		}
		return types.NoSuchOverloadErr()
	}
}

// mixedArithmetic lets a whole number and a fraction pass the check of types. They need no binding, since [decimalProgram] replaces each use.
func mixedArithmetic(operator string) cel.EnvOption {
	return cel.Function(operator,
		cel.Overload(operator+"int_double", []*cel.Type{cel.IntType, cel.DoubleType}, cel.DoubleType),
		cel.Overload(operator+"double_int", []*cel.Type{cel.DoubleType, cel.IntType}, cel.DoubleType))
}

// calculate leaves two integers, and all that is no number, to CEL.
func (d decimals) calculate(operator string, a, b ref.Val) ref.Val {
	op := arithmetic[operator]
	integers := a.Type() == b.Type() && (a.Type() == types.IntType || a.Type() == types.UintType)
	if operator == operators.Divide && d.texts == inAmount {
		integers = false // or 99 cents would count as no euro
	}
	// Two texts may be ids, which + joins. Only an amount is sure to mean their sum.
	joins := operator == operators.Add && a.Type() == types.StringType && b.Type() == types.StringType && d.texts != inAmount
	if integers || joins || !d.isNumber(a) || !d.isNumber(b) {
		return op.inCEL(a, b)
	}
	x, y := exact(a), exact(b)
	byZero := operator == operators.Divide && y != nil && y.Sign() == 0
	switch {
	case byZero && (a.Type() != types.DoubleType || b.Type() != types.DoubleType):
		return types.NewErr("division by zero")
	case byZero || x == nil || y == nil:
		return op.inCEL(a, b) // which has infinity and NaN for doubles
	}
	return fraction(op.exactly(new(big.Rat), x, y))
}

func (d decimals) isNumber(value ref.Val) bool {
	return isNumeric(value.Type()) || d.has(value)
}

func isNumeric(t ref.Type) bool {
	return t == types.IntType || t == types.UintType || t == types.DoubleType
}
