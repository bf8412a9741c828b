package policy

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/jsonx"
)

func from(results map[string]string) Source {
	return func(_ string, lookUp LookUp) (json.RawMessage, bool) {
		result, found := results[lookUp.Tool+" "+string(lookUp.Arguments)]
		return json.RawMessage(result), found
	}
}

func TestFactsAreGatheredStepByStep(t *testing.T) {
	p := compiled(t, `[
		{"facts":{"total":{"value":"facts.prices.sum()"},"seen":{"earlier":["find"]}}},
		{"facts":{"order":{"call":"order","args":{"id":"{{ args.id }}"}},"prices":{"for_each":"facts.order.items","call":"price","args":{"of":"{{ item }}"}}}}]`)
	call, results := Subject{Arguments: []byte(`{"id":7}`)}, map[string]string{}
	for _, step := range []struct {
		wanted []string
		brings map[string]string
	}{
		{[]string{"order", "seen"}, map[string]string{`order {"id":7}`: `{"items":["a","b"]}`, EarlierCalls + ` ["find"]`: `[]`}},
		{[]string{"prices[0]", "prices[1]"}, map[string]string{`price {"of":"b"}`: "0.2"}},
		{[]string{"prices[0]"}, map[string]string{`price {"of":"a"}`: "0.1"}},
	} {
		facts, err := p.Facts(call, from(results))
		require.NoError(t, err)
		assert.Equal(t, step.wanted, slices.Sorted(maps.Keys(facts.Wanted)))
		assert.Contains(t, facts.Unknown, "total")
		maps.Copy(results, step.brings)
	}
	facts, err := p.Facts(call, from(results))
	require.NoError(t, err)
	assert.Empty(t, facts.Unknown)
	assert.JSONEq(t, `{"order":{"items":["a","b"]},"prices":[0.1,0.2],"seen":[],"total":0.3}`, string(jsonx.Must(facts.Known)))
}

func TestAFactWithAFaultSpoilsOnlyThoseThatUseIt(t *testing.T) {
	results := from(map[string]string{
		EarlierCalls + ` ["find"]`: string(jsonx.Must(make([]EarlierCall, MaxFactItems+1))),
		"large {}":                 `"` + strings.Repeat("x", MaxFactBytes/2) + `"`,
	})
	for fact, fault := range map[string]string{
		`{"value":"args.none"}`:                                  "no such key: none",
		`{"value":"facts.user_of_bad"}`:                          "needs its own value",
		`{"for_each":"args","call":"get"}`:                       "args gives no list",
		`{"for_each":"null","call":"get"}`:                       "null gives no list",
		`{"for_each":"lists.range(101)","call":"get"}`:           "has 101 items, and the limit is 100",
		`{"for_each":"[1, 2]","call":"large"}`:                   "the limit is 1048576",
		`{"earlier":["find"]}`:                                   "more than 100 such calls",
		`{"for_each":"[1]","call":"get","args":"{{ item.id }}"}`: "item.id",
	} {
		p := compiled(t, `[{"facts":{"bad":`+fact+`,"good":{"for_each":"[]","call":"get"},"user_of_bad":{"value":"facts.bad"}}}]`)
		facts, err := p.Facts(Subject{Arguments: []byte("{}")}, results)
		assert.ErrorContains(t, err, "the fact bad", fact)
		assert.ErrorContains(t, err, fault, fact)
		assert.Equal(t, map[string]json.RawMessage{"good": []byte("[]")}, facts.Known, fact)
	}
}

func TestRulesDecideAsFarAsTheKnownFactsReach(t *testing.T) {
	p := compiled(t, `[{"when":"facts.a","action":"deny"},{"when":"facts.b","action":"allow"},{"when":"facts.c","action":"deny"}]`)
	for known, want := range map[string]string{`{}`: "", `{"a":true}`: "policies[0]", `{"a":false,"c":true}`: "", `{"a":false,"b":false,"c":true}`: "policies[2]"} {
		var call Subject
		require.NoError(t, json.Unmarshal([]byte(known), &call.Facts))
		verdict, decided := p.DecideEarly(call)
		assert.Equal(t, want, verdict.Rule, known)
		assert.Equal(t, want != "", decided, known)
	}
}
