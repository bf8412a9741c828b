package question_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/question"
)

func schemaOf(properties string, required ...string) json.RawMessage {
	names, _ := json.Marshal(append([]string{}, required...))
	return json.RawMessage(`{"type":"object","properties":{` + properties + `},"required":` + string(names) + `}`)
}

func formOf(t *testing.T, properties string, required ...string) question.Form {
	form, err := question.ParseForm(schemaOf(properties, required...))
	require.NoError(t, err)
	return form
}

const booking = `"seat":{"type":"string","title":"Where to sit","oneOf":[{"const":"w","title":"Window"},{"const":"a","title":"Aisle"}]},
	"bags":{"type":"integer","maximum":3,"default":1,"description":"Checked bags"},
	"meals":{"type":"array","items":{"enum":["fish","soup"]}},
	"mail":{"anyOf":[{"type":"string","format":"email"},{"type":"null"}],"default":null}`

func TestWhatAPersonTypesFillsTheForm(t *testing.T) {
	for _, c := range []struct{ properties, typed, want string }{
		{``, "Yes.", `{}`},
		{``, "maybe", `it must be yes or no`},
		{`"x":{"type":"string"}`, " Note: two\nlines ", `{"x":"Note: two\nlines"}`},
		{`"x":{"type":"string"}`, "X: 12", `{"x":"12"}`},
		{`"x":{"type":"string"}`, `{"x":"decline"}`, `{"x":"decline"}`},
		{`"x":{"type":"string"}`, strings.Repeat("a", 17000), `it has more than 16384 bytes`},
		{`"x":{"type":"number"}`, "12.50", `{"x":12.50}`},
		{`"x":{"type":"number"}`, "12,50", `x must be a number like 12.5`},
		{`"x":{"type":"integer"}`, "9007199254740993", `{"x":9007199254740993}`},
		{`"x":{"type":"integer"}`, "1.000", `x must be a whole number`},
		{`"x":{"type":"boolean"}`, "No", `{"x":false}`},
		{`"x":{"type":"boolean"}`, "yes, but only half", `x must be yes or no`},
		{`"x":{"type":"string","enum":["s","l"],"enumNames":["Small","Large"]}`, "large", `{"x":"l"}`},
		{booking, "\uFEFFwhere to sit: window\r\n\r\n- meals: Soup, fish\r\nmail:\r\n", `{"bags":1,"meals":["soup","fish"],"seat":"w"}`},
		{booking, `{"seat":"a","bags":2}`, `{"bags":2,"seat":"a"}`},
		{booking, "window", `"window" does not begin with a field's name and a colon; the fields are seat, bags, meals, mail`},
		{booking, "seat: roof", `seat must be one of w (Window), a (Aisle)`},
		{booking, "seat: w\nseat: a", `seat is given twice`},
		{booking, "bags: 2", `seat is missing`},
		{booking, "seat: w\nbags: 4", `/bags: must be <= 3 but found 4`},
		{booking, `{"seat":"a","price":0}`, `the form has no field "price"`},
	} {
		var required []string
		if c.properties == booking {
			required = []string{"seat"}
		}
		got, err := formOf(t, c.properties, required...).Read(c.typed)
		if err != nil {
			got = []byte(err.Error())
		}
		assert.Equal(t, c.want, string(got))
	}
}

func TestDeclining(t *testing.T) {
	assert.True(t, formOf(t, ``).Declines("No."))
	assert.True(t, formOf(t, booking).Declines(" Decline "))
	assert.False(t, formOf(t, `"x":{"type":"boolean"}`).Declines("no"))
	assert.False(t, formOf(t, `"x":{"enum":["accept","decline"]}`).Declines("decline"))
}

func TestFieldsAreDescribedInTheirOrder(t *testing.T) {
	var lines []string
	for _, field := range formOf(t, booking+`,"odd":{"type":"boolean","description":"a\nb\u001b[2J"}`, "seat", "odd").Fields {
		lines = append(lines, field.String())
	}
	assert.Equal(t, []string{
		"seat: one of w (Window), a (Aisle) — Where to sit",
		"bags: a whole number; by default 1 — Checked bags",
		"meals: any of fish, soup; optional",
		"mail: an e-mail address; optional",
		`odd: yes or no — a\u000ab\u001b[2J`,
	}, lines)
}

func TestQuestionsThatCannotBeShown(t *testing.T) {
	assert.NoError(t, question.Check(contracts.Question{Message: "Pay.", URL: "https://pay.example:8443/a?b=ü#c"}))
	for _, link := range []string{
		"javascript:alert(1)", "//pay.example", "https://bank.example@pay.example", "https://bаnk.example", "https://b%D0%B0nk.example",
		"https://pay.example/a b", "https://pay.example/?>", "https://pay.example/\u202e", "https://pay.example/" + strings.Repeat("a", 8000),
	} {
		assert.ErrorContains(t, question.Check(contracts.Question{Message: "Pay.", URL: link}), "its URL", link)
	}
	for want, q := range map[string]contracts.Question{
		"blank":             {Message: " "},
		"more than 8000":    {Message: strings.Repeat("a", 8001)},
		"the type object":   {Message: "?", Form: json.RawMessage(`{"type":"string"}`)},
		`the field "inner"`: {Message: "?", Form: schemaOf(`"inner":{"type":"object"}`)},
		"outside itself":    {Message: "?", Form: schemaOf(`"x":{"$ref":"other.json"}`)},
	} {
		assert.ErrorContains(t, question.Check(q), want)
	}
	assert.ErrorContains(t, question.CheckAll(make([]contracts.Question, 11), ""), "a call may ask 10")
	assert.ErrorContains(t, question.CheckAll(nil, strings.Repeat("a", 128<<10)), "the state")
}
