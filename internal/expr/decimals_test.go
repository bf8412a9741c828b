package expr

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADecimalInQuotesIsComparedExactly(t *testing.T) {
	holds := func(source string) (bool, error) {
		condition, err := NewScope("args").Condition(source)
		require.NoError(t, err, source)
		return condition.Holds(Variables{
			"args":   json.RawMessage(`{"amount":"20.00","limit":"100","fine":"50.000000000000000001","tenth":"0.1","odd":"NaN","code":"9","n":7}`),
			Decimals: func() []string { return []string{"20.00", "100", "50.000000000000000001", "0.1", "NaN"} },
		})
	}
	for source, want := range map[string]bool{
		`args.amount > 50`: false, `args.amount >= 20`: true, `50.5 > args.amount`: true, `args.amount < args.limit`: true,
		`args.fine > 50`: true, `args.fine <= 50.0`: false, `args.tenth >= 0.1`: true, `args.tenth > 0.1`: false,
		`args.amount == 20`: true, `args.amount != 20.0`: false, `args.amount in [10, 20]`: true, `args.limit in [10, 20]`: false,
		`[args.amount, args.limit].exists(a, a > 50)`: true,
		// What worked on text still does.
		`args.amount == "20.00"`: true, `args.amount == "20"`: false, `args.amount.startsWith("2")`: true, `double(args.amount) * 2.0 > 39`: true,
		`args.code > "10"`: true, `args.code == 9`: false, `"n" in args`: true, `args.n > 6.5`: true, `args.n == null`: false,
	} {
		got, err := holds(source)
		require.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
	for source, advice := range map[string]string{
		`args.code > 5`: "write double(args.code)", `args.odd > 5`: "write double(args.odd)",
		`args.code * 2 > 5`: "write double(args.code)", `args.missing > 5`: "write has(args.missing)",
	} {
		_, err := holds(source)
		assert.ErrorContains(t, err, advice, source)
		assert.NotContains(t, err.Error(), "overload", source)
	}
}
