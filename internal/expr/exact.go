package expr

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// A double means its shortest decimal form: 0.1 is a tenth. A number that no double means is a longNumber.

const (
	// maxDigits bounds a decimal on each side of its point.
	maxDigits = 200
	// maxBits keeps repeated multiplication from growing a number without end.
	maxBits = 4096
)

var decimalText = regexp.MustCompile(`^[+-]?(\d{1,200}(\.\d{0,200})?|\.\d{1,200})([eE][+-]?\d{1,3})?$`)

// longNumber is exact to comparisons and arithmetic, and the nearest double to the rest of CEL.
type longNumber struct {
	types.Double
	exact *big.Rat
}

// Negate implements traits.Negater.
func (n longNumber) Negate() ref.Val { return longNumber{-n.Double, new(big.Rat).Neg(n.exact)} }

// fraction is never an integer of CEL's, so that a division does not depend on whether a number happens to be whole.
func fraction(number *big.Rat) ref.Val {
	approximate, _ := number.Float64()
	double := types.Double(approximate)
	if meant := exact(double); meant == nil || bits(number) > maxBits || meant.Cmp(number) == 0 {
		return double
	}
	return longNumber{double, number}
}

// nearest is for the places in which CEL knows only its own types.
func nearest(value ref.Val) ref.Val {
	if long, ok := value.(longNumber); ok {
		return long.Double
	}
	return value
}

// exact returns nil for what is no number. The result must not be changed.
func exact(value ref.Val) (number *big.Rat) {
	switch value := value.(type) {
	case longNumber:
		return value.exact
	case types.Int:
		return big.NewRat(int64(value), 1)
	case types.Uint:
		return new(big.Rat).SetUint64(uint64(value))
	case types.Double:
		number, _ = new(big.Rat).SetString(strconv.FormatFloat(float64(value), 'e', -1, 64))
	case types.String:
		if written := strings.TrimSpace(string(value)); decimalText.MatchString(written) {
			number, _ = new(big.Rat).SetString(written)
		}
	}
	return number
}

func bits(number *big.Rat) int { return number.Num().BitLen() + number.Denom().BitLen() }

// exactCost is what the size of a number adds to the cost of working with it exactly. An amount of money adds nothing.
func exactCost(value ref.Val) uint64 {
	const bitsPerCost = 64
	switch value := value.(type) {
	case longNumber:
		return uint64(bits(value.exact)) / bitsPerCost
	case types.Double:
		_, exponent := math.Frexp(float64(value))
		return uint64(max(exponent, -exponent)) / bitsPerCost
	}
	return 0
}

// isBeyondDouble reports whether CEL would round the number to compare it with a double.
func isBeyondDouble(value ref.Val) bool {
	const largestExact = 1 << 53
	switch value := value.(type) {
	case types.Int:
		return value > largestExact || value < -largestExact
	case types.Uint:
		return value > largestExact
	}
	_, long := value.(longNumber)
	return long
}
