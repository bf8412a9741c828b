package schema

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"callyard.dev/callyard/internal/jsonx"
)

// These functions say what valid arguments may hold. In doubt, they say that it may.

// Range is the numbers between two bounds. Its zero value has them all.
type Range struct {
	low, high         *big.Rat
	lowOpen, highOpen bool
}

// Where keeps the numbers that are ==, <, <=, > or >= a bound. A nil bound, or any other operator, keeps all.
func (r Range) Where(operator string, bound *big.Rat) Range {
	if bound == nil {
		return r
	}
	if operator == "==" || operator == ">" || operator == ">=" {
		if r.low == nil || bound.Cmp(r.low) > 0 || bound.Cmp(r.low) == 0 && operator == ">" {
			r.low, r.lowOpen = bound, operator == ">"
		}
	}
	if operator == "==" || operator == "<" || operator == "<=" {
		if r.high == nil || bound.Cmp(r.high) < 0 || bound.Cmp(r.high) == 0 && operator == "<" {
			r.high, r.highOpen = bound, operator == "<"
		}
	}
	return r
}

// IsEmpty reports whether no number is left.
func (r Range) IsEmpty() bool {
	return r.low != nil && r.high != nil && (r.low.Cmp(r.high) > 0 || r.low.Cmp(r.high) == 0 && (r.lowOpen || r.highOpen))
}

// IsJust reports whether the range has one number and no other.
func (r Range) IsJust(number *big.Rat) bool {
	return r.Where("<", number).IsEmpty() && r.Where(">", number).IsEmpty()
}

func (r Range) hasWholeNumber() bool {
	if r.low == nil {
		return true
	}
	floor := new(big.Rat).SetInt(new(big.Int).Div(r.low.Num(), r.low.Denom()))
	next := new(big.Rat).Add(floor, big.NewRat(1, 1))
	return !r.Where("==", floor).IsEmpty() || !r.Where("==", next).IsEmpty()
}

// MayBe reports whether the member at a path may have a value.
func (s *Schema) MayBe(path Path, value json.RawMessage) bool {
	var decoded any
	_ = jsonx.Unmarshal(value, &decoded) // it is a literal
	return newProbe().may(s.root, path, func(member *jsonschema.Schema) (may bool) {
		var err error
		defer func() { may = may || err != nil }()
		defer recoverAs(&err)
		return !isAffordable(member, decoded) || member.Validate(decoded) == nil
	})
}

// MayBeWithin reports whether the member at a path may be a number in a range. Text may be any, since no bound holds for it.
func (s *Schema) MayBeWithin(path Path, wanted Range) bool {
	return newProbe().may(s.root, path, func(member *jsonschema.Schema) bool {
		left := wanted.Where(">=", member.Minimum).Where(">", member.ExclusiveMinimum).Where("<=", member.Maximum).Where("<", member.ExclusiveMaximum)
		takes := func(jsonType string) bool { return len(member.Types) == 0 || slices.Contains(member.Types, jsonType) }
		if listed := slices.Concat(member.Enum, member.Constant); len(listed) > 0 {
			return slices.ContainsFunc(listed, func(value any) bool {
				number, _ := new(big.Rat).SetString(fmt.Sprint(value))
				return is[string](value) || is[json.Number](value) && !left.Where("==", number).IsEmpty()
			})
		}
		return takes("string") || !left.IsEmpty() && (takes("number") || takes("integer") && left.hasWholeNumber())
	})
}

// probe counts its steps, since references may form a circle.
type probe struct{ stepsLeft int }

func newProbe() *probe { return &probe{200} }

// may is false if test refuses a schema that is sure to hold at the path, or one in each of the alternatives.
func (p *probe) may(s *jsonschema.Schema, path Path, test func(*jsonschema.Schema) bool) bool {
	if p.stepsLeft--; s == nil || p.stepsLeft < 0 {
		return true
	}
	switch {
	case len(path) == 0 && !test(s):
		return false
	case len(path) > 0 && slices.Equal(s.Types, []string{"null"}):
		return false // which is how an optional object is written
	case len(path) > 0 && path[0] != AnyItem && !p.may(s.Properties[path[0]], path[1:], test):
		return false
	}
	may := func(branch *jsonschema.Schema) bool { return p.may(branch, path, test) }
	oneMay := func(branches []*jsonschema.Schema) bool {
		return len(branches) == 0 || slices.ContainsFunc(branches, may)
	}
	refuses := func(branch *jsonschema.Schema) bool { return !may(branch) }
	return may(s.Ref) && !slices.ContainsFunc(s.AllOf, refuses) && oneMay(s.AnyOf) && oneMay(s.OneOf)
}
