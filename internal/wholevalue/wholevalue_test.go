package wholevalue_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/internal/wholevalue"
)

type texts = []string

func TestAValueStandsWholeAsPeopleWriteIt(t *testing.T) {
	for _, c := range []struct {
		value     string
		in, notIn texts
	}{
		{"W123", texts{"W123", "order #W123.", "(w123)", "**W123**", "_W123_", "id=W123&x", "/orders/W123/items", "W123's status", "W122,W123,456", "so...W123--thanks", "Ｗ１２３"},
			texts{"", "W1234", "XW123", "W123-2", "A-W123", "W123_old", "W123.5", "W 123", "123", "W123é", "W123/4"}},
		{"#W123", texts{"w123", "#W123", "order#W123"}, texts{"#W1234", "#"}},
		{"47", texts{"47", "47.", "#47", "id:47", "orders/47", "No.47", "47%", "47.00", "47,00", "47,-", "12, 47, 90", "12,47,90", "4711,47,3", "W1,47", "47kg", "10–47", "٤٧", "４７", "47️⃣"},
			texts{"4711", "147", "47.11", "47,11", "11.47", "A-47-B", "A-47", "47-B", "W47", "47b", "-47", "047", "1,047", "47,000", "12:47", "47/11", "47_1", " .47", "47e3", "47@x.com", "1.2.47"}},
		{"1250", texts{"1,250.00", "1.250,00", "1,250", "1'250.00", "1’250", "1 250,00", "1\u202f250", "$1250.0", "1.250 €", "EUR 1.250", "1250EUR", "USD1,250"},
			texts{"1.250", "12.50", "1,250.01", "11,250", "1,250,000", "1250.5", "12,50"}},
		{"1.25", texts{"1.25", "1,25", "1.250", "1.2500"}, texts{"1,250", "1.250 €", "125", "1.255", "1.25.3"}},
		{"1,250.00", texts{"1250", "1.250,00"}, texts{"125000"}},
		{"250", texts{"1, 250"}, texts{"1,250", "1.250,00", "1'250"}},
		{"15", texts{"€15", "15€", "It was 15.", "$15!", "+15", "- 15"}, texts{"15.5", "-15", "−15", "2015", "10-15"}},
		{"-15", texts{"-15", "it is −15.00"}, texts{"15", "10-15", "A-15"}},
		{"0.5", texts{"0.50", "0,5", "$.50", "add .5"}, texts{"5", "10.5"}},
		{"0", texts{"0", "0.00"}, texts{"10", "0.5", "00"}},
		{"125000", texts{"1,25,000", "125.000,00"}, nil},
		{"1250000", texts{"1.250.000", "1,250,000"}, nil},
		{"4712", texts{"4711,4712"}, nil},
		{"007", texts{"agent 007"}, texts{"7", "0007", "1007"}},
		{"9007199254740993", texts{"9007199254740993", "9,007,199,254,740,993"}, texts{"9007199254740992", "90071992547409930"}},
		{"bob@x.com", texts{"Bob@X.com", "<bob@x.com>", "mailto:bob@x.com", "to bob@x.com.", "'bob@x.com'", "a@x.com,bob@x.com"},
			texts{"bob@x.com.evil.org", "jim.bob@x.com", "jim+bob@x.com", "jim_.bob@x.com", "o'bob@x.com", "bob@x.com-evil.org", "bob@x.community", "bob@x.co"}},
		{"x.com", texts{"https://x.com/a"}, texts{"bob@x.com", "www.x.com"}},
		{"@x.com", nil, texts{"bob@x.com"}},
		{"https://x.com/a/", texts{"see https://x.com/a.", "https://x.com/a/", "https://x.com/a?b=1"}, texts{"https://x.com/a/b", "https://x.com/ab"}},
		{"/home/bob", texts{"in /home/bob, please"}, texts{"/home/bob/tmp", "/mnt/home/bob", "/home/bob.old", "./home/bob", "rm ../home/bob", "~/home/bob"}},
		{"2026-01-05", texts{"on 2026-01-05", "2026-01-05T10:00:00Z"}, texts{"2026-01-051", "5 January 2026"}},
		{"DE89370400440532013000", texts{"de89 3704 0044 0532 0130 00.", "DE89370400440532013000 5 times"}, texts{"DE89 3704 0044 0532 0130 01", "DE89 3704 0044 0532 0130 00 11"}},
		{"DE89 3704 0044 0532 0130 00", texts{"DE89370400440532013000"}, nil},
		{"DE8937040044", nil, texts{"DE89 3704 0044 0532 0130 00"}},
		{"+15550104711", texts{"+1 (555) 010-4711"}, texts{"+1 555 010 47112"}},
		{"12 Main Street", texts{"at 12  main\nstreet, Leeds"}, texts{"112 Main Street", "12 Main Streets"}},
		{"Müller", texts{"MÜLLER", "Mu\u0308ller"}, texts{"Muller", "Müllers"}},
		{"Οδυσσέας", texts{"ΟΔΥΣΣΈΑΣ"}, nil},
		{"rene", nil, texts{"rene\u0301"}},
		{"strasse.de", nil, texts{"straße.de"}},
		{"gİt.com", nil, texts{"git.com"}},
		{"pаy.com", nil, texts{"pay.com"}}, // with a Cyrillic а
		{"bob\u200b@x.com", nil, texts{"bob@x.com"}},
		{"A77", texts{"请退款订单A77谢谢", "注文A77をキャンセル", "A77을 취소", "คำสั่งA77ครับ"}, texts{"订单A778谢谢"}},
		{"300", texts{"退款300元", "３００円"}, texts{"退款3000元"}},
		{"北京", texts{"我住在北京市", "寄到北京100000"}, texts{"南京"}},
		{"", nil, texts{"", "a  b"}},
		{" ", nil, texts{"a b"}},
		{"#", nil, texts{"# a"}},
	} {
		for _, text := range c.in {
			assert.True(t, wholevalue.NewText(text).Has(wholevalue.Of(c.value)), "%q stands in %q", c.value, text)
		}
		for _, text := range c.notIn {
			assert.False(t, wholevalue.NewText(text).Has(wholevalue.Of(c.value)), "%q does not stand in %q", c.value, text)
		}
	}
}

func TestValuesStandInJSONAndWithinItsTexts(t *testing.T) {
	text := wholevalue.InJSON(json.RawMessage(`{
		"id": 9007199254740993, "total": 1.250, "large": 1e3, "huge": 1e999999999, "paid": true, "zip": "10115",
		"note": "Write to\nbob\u0040x.com", "cards": {"card_77": {}}, "pair": ["12", "Main Street"],
		"body": "{\"next\":\"see\\nW9\"}"}`))
	for value, stands := range map[string]bool{
		"9007199254740993": true, "1.25": true, "1000": true, "10115": true, "bob@x.com": true, "card_77": true, "W9": true,
		"9007199254740992": false, "1250": false, "true": false, "12 Main Street": false, "77": false,
	} {
		assert.Equal(t, stands, text.Has(wholevalue.Of(value)), value)
	}
}

func TestHoldsAlsoFindsWhatAToolCouldCutOut(t *testing.T) {
	text := wholevalue.NewText("jim.bob@x.com.evil.org 4711 ref-W123 ORD-8150")
	for value, held := range map[string]bool{"bob@x.com": true, "W123": true, "4711": true, "8150": true, "47": false, "471": false, "W12": false} {
		assert.Equal(t, held, text.Holds(wholevalue.Of(value)), value)
	}
}

func TestARepetitiveValueInARepetitiveTextIsGivenUp(t *testing.T) {
	assert.False(t, wholevalue.NewText(strings.Repeat("a", 1<<20)).Has(wholevalue.Of(strings.Repeat("a", 1<<19))))
}

func TestJSONWithinJSONIsNotCopiedForEachLevel(t *testing.T) {
	nested := strings.Repeat("word ", 10_000)
	for range 20 {
		nested = `["` + strings.NewReplacer(`\`, `\u005c`, `"`, `\u0022`).Replace(nested) + `"]`
	}
	assert.Less(t, wholevalue.InJSON(json.RawMessage(nested)).Len(), 5*len(nested))
}

func FuzzAValueStandsInItself(f *testing.F) {
	for _, seed := range []string{"W123", "1.250", "-0", "1,2,3", "+1 555 010 4711", "a/b", "北京", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if strings.ContainsAny(value, "abW0123456789") {
			assert.True(t, wholevalue.NewText("It is", value).Has(wholevalue.Of(value)), "%q", value)
		}
	})
}
