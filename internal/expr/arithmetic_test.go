package expr

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var money = NewScope("args", "totals")

func compile(t *testing.T, source string) *Expr {
	t.Helper()
	e, err := money.Compile(source)
	require.NoError(t, err, source)
	return e
}

func order() Variables {
	totals := map[string]decimal.Decimal{}
	for name, total := range map[string]string{"cap": "150.00", "tenths": "0.3", "five": "5", "over": "150.000000000000000000001", "huge": "100000000000000000"} {
		totals[name] = decimal.RequireFromString(total)
	}
	return Variables{
		"args": json.RawMessage(`{"price": 19.99, "quantity": 3, "a": 0.1, "b": 0.2, "zero": 0, "net": "20.10", "fee": "0.20", "code": "7",
			"list": [1, 2.5], "big": 9223372036854775807, "start": "2026-01-01T00:00:00Z"}`),
		"totals": totals, Decimals: func() []string { return []string{"20.10", "0.20"} },
	}
}

func expectValues(t *testing.T, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		got, err := compile(t, source).Value(order())
		if fault, fails := strings.CutPrefix(want, "fault: "); fails {
			assert.ErrorContains(t, err, fault, source)
		} else if assert.NoError(t, err, source) {
			assert.Equal(t, want, string(got), source)
		}
	}
}

func TestArithmeticIsDecimal(t *testing.T) {
	expectValues(t, map[string]string{
		"args.price * args.quantity": "59.97", "args.a + args.b": "0.3", "args.a + args.b == 0.3": "true", "args.quantity * 1.1": "3.3",
		"args.price * 3 + 0.03": "60", "size(args.list) * 0.35": "0.7", "args.price * 2 == 39.98": "true", "args.quantity / 2.0": "1.5",
		"double(args.net) + args.fee": "20.3", "args.net * args.quantity": "60.3", "100 - args.net": "79.9", "args.net / 2": "10.05",
		"args.a / 3.0 * 3.0 == args.a": "true", "1.0 / 3.0": "0.3333333333333333", "-(1.0 / 3.0) * 3.0": "-1",
		"args.price / args.zero": "fault: division by zero", "args.code * 2": "fault: write double(args.code)",
	})
}

func TestTotalsAreExactAndNeverIntegers(t *testing.T) {
	expectValues(t, map[string]string{
		"totals.cap > 150": "false", "totals.cap >= 150": "true", "totals.cap == 150": "true", "totals.tenths > args.a + args.b": "false",
		"totals.over > 150": "true", "totals.over == 150.0": "false", "totals.over in [150]": "false", "totals.over > totals.cap": "true",
		"totals.over - args.quantity > 147": "true", "totals.over - totals.cap": "1e-21", "totals.?over.orValue(0) > 150": "true",
		"totals.huge < 100000000000000001": "true", "totals.huge in [100000000000000001]": "false", "totals.over > args.net": "true",
		"totals.five / 2": "2.5", "totals.five + totals.tenths": "5.3", "totals.cap - args.net": "129.9", "totals.five > args.quantity * 0.5": "true",
		"math.greatest(totals.five, totals.over)": "150", "math.least(totals.over, 200, 300)": "150", "math.round(totals.over)": "150",
		"int(totals.over)": "150", "string(totals.over)": `"150"`, "double(totals.over) > 150": "true", "totals.over > 'x'": "fault: types do not go together",
	})
}

func TestWhatIsNoDecimalArithmeticIsAsCELHasIt(t *testing.T) {
	expectValues(t, map[string]string{
		"args.quantity / 2": "1", "args.quantity % 2": "1", "args.big - 1": "9223372036854775806", "args.big + 1": "fault: overflow",
		"args.quantity / args.zero": "fault: division by zero", "args.price / 0.0 > 1e308": "true", "1e308 * 10.0 > 1e308": "true",
		"args.net + args.fee": `"20.100.20"`, "args.code + args.code": `"77"`, "args.net + ' EUR'": `"20.10 EUR"`, "args.net + args.code": `"20.107"`, "string(args.net) + args.fee": `"20.100.20"`,
		"args.list + args.list": "[1,2.5,1,2.5]", "args.list + [3]": "[1,2.5,3]", "args.list.map(x, x * 2)": "[2,5]", "args.list.exists_one(x, x > 2)": "true",
		"args.list[args.quantity - 2]": "2.5", "args.start.substring(args.quantity - 3, 4)": `"2026"`, "[?args.?none, args.a]": "[0.1]",
		"'%.2f'.format([args.a / 3.0])": `"0.03"`, "[args.a / 3.0, 0.01].sort()[0]": "0.01", "math.ceil(args.price / 3.0)": "7", "{'x': 2.0 / 3.0}": `{"x":0.6666666666666666}`,
		"dyn(timestamp(args.start)) + dyn(duration('1h'))": `"2026-01-01T01:00:00Z"`, "args.list - args.list": "fault: types do not go together",
	})
	_, err := money.Condition("args.quantity + 1")
	assert.ErrorContains(t, err, "is not a condition")
}

func TestExactArithmeticStaysWithinTheLimitOnCost(t *testing.T) {
	expectValues(t, map[string]string{
		"lists.range(1000).all(i, lists.range(1000).all(j, 1e300 * 1e-300 + args.a > 0))":   "fault: cost limit",
		"optional.of(1.0000001)" + strings.Repeat(".optMap(x, x * x)", 30) + ".value() > 1": "true",
	})
}

func amount(t *testing.T, source, written string) (decimal.Decimal, error) {
	t.Helper()
	variables := Variables{"args": json.RawMessage(`{"quantity": 3, "amount": ` + written + `}`)}
	_, _ = compile(t, "args.quantity").Value(variables) // which leaves the arguments decoded, and rounded
	return compile(t, source).Decimal(variables)
}

func TestAnAmountIsTheNumberAsItIsWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	digits := func() (text string) {
		for range random.IntN(60) + 1 {
			text += fmt.Sprint(random.IntN(9) + 1)
		}
		return text
	}
	for range 100 {
		for _, written := range []string{digits(), digits() + "." + digits(), digits() + "e-30", `"` + digits() + "." + digits() + `0"`} {
			got, err := amount(t, "args.amount", written)
			require.NoError(t, err, written)
			assert.Equal(t, decimal.RequireFromString(strings.Trim(written, `"`)).String(), got.String())
		}
	}
	for source, want := range map[string]string{
		"args.amount * args.quantity": "0.37037036703703703673", "args.?amount.orValue(0)": "0.12345678901234567891",
		"math.abs(args.amount)": "0.12345678901234568", "args.quantity / 9.0": "0.3333333333333333", "args.quantity / 100": "0.03",
	} {
		got, err := amount(t, source, "0.12345678901234567891")
		require.NoError(t, err, source)
		assert.Equal(t, want, got.String(), source)
	}
}

func TestInAnAmountAnyTextMayBeANumber(t *testing.T) {
	for source, want := range map[string]string{"args.amount + args.amount": "40", "args.amount * args.quantity": "60", "args.amount / 8": "2.5"} {
		got, err := amount(t, source, `"20"`)
		require.NoError(t, err, source)
		assert.Equal(t, want, got.String(), source)
	}
}

func TestWhatIsNoAmountIsRefusedWithoutBeingQuoted(t *testing.T) {
	for written, want := range map[string]string{
		"null": "gives null", "true": "gives true or false", "[777]": "gives a list", `{"a": 777}`: "gives an object",
		`"abc777"`: "text that is no number", `"NaN"`: "text that is no number", `"Infinity"`: "text that is no number", `""`: "text that is no number",
		`"777,50"`: "text that is no number", `"777/2"`: "text that is no number", `"0x777"`: "text that is no number", `"777e99999999"`: "text that is no number",
		"777e999": "more than 200 digits", "777e-999": "more than 200 digits", "777e99999999": "more than 200 digits", `"777e200"`: "more than 200 digits",
		strings.Repeat("7", 201): "more than 200 digits",
	} {
		if _, err := amount(t, "args.amount", written); assert.ErrorContains(t, err, want, written) {
			assert.NotContains(t, err.Error(), "777")
		}
	}
	for source, want := range map[string]string{
		"args.none": "a member that it reads is missing", "args.amount / 0.0": "infinity or NaN", "double('NaN')": "infinity or NaN",
	} {
		_, err := amount(t, source, "1.5")
		assert.ErrorContains(t, err, want, source)
	}
}

func TestAWholeNumberIsWrittenOneWay(t *testing.T) {
	expectValues(t, map[string]string{
		"string(12345678.0)": `"12345678"`, "string(args.a * 123456780.0)": `"12345678"`, "string(12345678)": `"12345678"`,
		"string(args.price)": `"19.99"`, "string(1e300)": `"1e+300"`, "string(args.code)": `"7"`,
	})
}
