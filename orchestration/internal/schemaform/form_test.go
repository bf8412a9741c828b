package schemaform

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
)

const refund = `{"type":"object","required":["order","amount"],"additionalProperties":false,"properties":{
	"order":{"type":"string","pattern":"^A-"}, "amount":{"type":"number","maximum":1000000}, "count":{"type":"integer","default":1},
	"note":{"anyOf":[{"type":"string","maxLength":30},{"type":"null"}]}, "notify":{"type":"boolean"}, "speed":{"enum":["slow","fast",3]},
	"tags":{"type":"array","items":{"type":"string"}}, "ids":{"type":"array","items":{"type":"integer","minimum":1}},
	"via":{"type":"array","items":{"enum":["sms","mail","post"]}}, "to":{"$ref":"#/$defs/address"},
	"lines":{"type":"array","items":{"type":"object","properties":{"n":{"type":"integer"}}}}},
	"$defs":{"address":{"type":"object","required":["city"],"properties":{"zip":{"type":"string"},"city":{"type":"string"}}}}}`

// asSent is what a browser sends for a form that nobody has touched.
func asSent(field *Field, sent url.Values) url.Values {
	for _, member := range field.Fields {
		asSent(member, sent)
	}
	if field.Control == Checkboxes {
		sent[field.Key] = []string{""}
		for _, choice := range field.Choices {
			if field.Has(choice.Value) {
				sent.Add(field.Key, choice.Value)
			}
		}
	} else if field.Control != Group {
		sent.Set(field.Key, strings.ReplaceAll(field.Shown(), "\n", "\r\n"))
	}
	return sent
}

func edit(values string, options Options, changes url.Values) (string, error) {
	form := New(json.RawMessage(refund), json.RawMessage(values), options)
	sent := asSent(form.Root, url.Values{})
	maps.Copy(sent, changes)
	read, err := form.Read(sent)
	return string(read), err
}

func TestEachValueGetsThePlainestControlInTheSchemasOrder(t *testing.T) {
	var got []string
	for _, field := range New(json.RawMessage(refund), json.RawMessage(`{"order":"a\u202eb","extra":true}`), Options{}).Root.Fields {
		got = append(got, field.Label+" "+string(field.Control))
	}
	require.Equal(t, []string{
		"order json", "amount number", "count number", "note text", "notify select", "speed select",
		"tags lines", "ids lines", "via checkboxes", "to group", "lines json", "extra select",
	}, got)
}

func TestWhatIsNotTouchedStaysExactly(t *testing.T) {
	for _, rest := range []string{
		``, `,"note":null`, `,"note":""`, `,"note":"\n a\r\nb\n"`, `,"note":"a\rb\u0000"`, `,"count":9007199254740993`, `,"notify":false`,
		`,"tags":[]`, `,"tags":["a"," b","c\nd",""]`, `,"via":["post","sms"]`, `,"to":{"city":"\u00e9"}`, `,"lines":[{"n":1.0}]`, `,"speed":3`,
	} {
		got, err := edit(`{"amount":1.10,"order":"A-1"`+rest+`}`, Options{}, url.Values{"arg/order": {"A-2"}})
		require.NoError(t, err, rest)
		require.Equal(t, `{"amount":1.10,"order":"A-2"`+rest+`}`, got)
	}
}

func TestWhatIsTypedBecomesJSON(t *testing.T) {
	got, err := edit(`{"order":"A-1","amount":1,"note":"x","via":["post","sms"],"tags":["a"]}`, Options{}, url.Values{
		"arg/amount": {" −.10 "}, "arg/count": {"9007199254740993"}, "arg/note": {""}, "arg/notify": {"false"}, "arg/speed": {`"fast"`},
		"arg/tags": {""}, "arg/ids": {"1\r\n\r\n20\r\n"}, "arg/via": {"", `"mail"`, `"post"`}, "arg/to/city": {"“Ys”"}, "arg/lines": {"[{“n”: 2}]"},
	})
	require.NoError(t, err)
	require.Equal(t, `{"order":"A-1","amount":-0.10,"via":["post","mail"],"tags":[],"count":9007199254740993,"notify":false,"speed":"fast",`+
		`"ids":[1,20],"to":{"city":"“Ys”"},"lines":[{"n":2}]}`, got)
}

func TestAFaultIsBesideItsFieldInPlainWords(t *testing.T) {
	for _, c := range [][4]string{
		{"arg/amount", "1,200", "arg/amount", "Write a number with no comma or unit, such as 1200.50."},
		{"arg/amount", "2000000", "arg/amount", "Must be at most 1000000."},
		{"arg/amount", "", "arg/amount", "This is needed."},
		{"arg/count", "1.5", "arg/count", "Must be a whole number."},
		{"arg/order", "B", "arg/order", "Must be written in the pattern ^A-."},
		{"arg/note", strings.Repeat("x", 31), "arg/note", "May have at most 30 characters, and has 31."},
		{"arg/ids", "1\n0", "arg/ids", "In item 2: Must be at least 1."},
		{"arg/speed", `"other"`, "arg/speed", "Choose one of those that are offered."},
		{"arg/to/zip", "1", "arg/to/city", "This is needed."},
		{"arg/lines", `[{"n":1,"n":2}]`, "arg/lines", "In item 1, n: Given twice."},
		{"arg/lines", `[{n}]`, "arg/lines", "This is not JSON: line 1 cannot be read from n}]."},
	} {
		_, err := edit(`{"order":"A-1","amount":1}`, Options{}, url.Values{c[0]: {c[1]}})
		refusal, _ := errors.AsType[*Refusal](err)
		require.ErrorIs(t, err, contracts.InvalidArguments, c[1])
		require.Equal(t, map[string]string{c[2]: c[3]}, refusal.Faults)
	}
}

func TestFixedArgumentsCannotBeChangedAndBoundOnesAreNotMissed(t *testing.T) {
	changes := url.Values{"arg/order": {"A-2"}, "arg/amount": {"2"}, "arg/to/city": {"B"}, "arg/to/zip": {"2"}}
	got, err := edit(`{"order":"A-1","amount":1,"to":{"city":"A","zip":"1"}}`, Options{Bound: []string{"order"}, Editable: []string{"order", "to.zip"}}, changes)
	require.NoError(t, err)
	require.Equal(t, `{"order":"A-1","amount":1,"to":{"city":"A","zip":"2"}}`, got)

	got, err = edit(`{}`, Options{Bound: []string{"order"}}, url.Values{"arg/amount": {"2"}})
	require.NoError(t, err)
	require.Equal(t, `{"amount":2}`, got)
}

func TestASchemaThatNoFormFitsIsOneJSONField(t *testing.T) {
	var many []string
	for i := range maxFields + 1 {
		many = append(many, fmt.Sprintf(`"p%d":{}`, i))
	}
	for _, schema := range []string{``, `{"$ref":"#"}`, `{"oneOf":[{"properties":{"a":{}}},{"type":"string"}]}`, `{"properties":{` + strings.Join(many, ",") + `}}`} {
		form := New(json.RawMessage(schema), nil, Options{})
		require.Equal(t, JSON, form.Root.Control, schema)
		got, err := form.Read(url.Values{"arg": {`{“a”: 1}`}})
		require.NoError(t, err, schema)
		require.Equal(t, `{"a":1}`, string(got))
	}
	endless := New(json.RawMessage(`{"properties":{"a":{"$ref":"#"},"b":{"$ref":"#"},"c":{"$ref":"#"},"d":{"$ref":"#"}}}`), nil, Options{})
	require.LessOrEqual(t, endless.count, maxFields)
}
