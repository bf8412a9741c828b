package e2e

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"callyard.dev/callyard/internal/eval"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// shopScript has, by the start of a message, the rounds that the scripted model makes of it. A last line that is no call is its answer.
var shopScript = map[string]string{
	"Do you have":       `check_stock {"product":"Trail Runner","size":42}`,
	"What does":         `delivery_time {"postcode":"80331"} & check_stock {"product":"Winter Boot","size":44}`,
	"Is the City":       `check_stock {"product":"City Loafer","size":39}`,
	"And in 42":         `check_stock {"product":"City Loafer","size":42}`,
	"I am anna":         findAnna + "\n" + `place_order {"customer_id":1,"product":"Trail Runner","size":42,"pairs":1}`,
	"Order a pair":      `find_customer {"email":"nobody@example.com"}`,
	"Refund 20":         `refund {"order_id":4711,"amount":20}`,
	"Refund 120":        `refund {"order_id":4711,"amount":120}`,
	"Please refund 10":  `refund {"order_id":4711,"amount":10}`,
	"I want 15":         "Which order was it?",
	"It was order":      `refund {"order_id":4711,"amount":15}`,
	"Refund 30":         `refund {"order_id":4711,"amount":30}`,
	"Which name":        `find_customer {"email":"eve@example.com"}`,
	"Thanks":            "Goodbye.",
	"Was kostet":        `check_stock {"product":"City Loafer","size":39}`,
	"Wie lange":         `delivery_time {"postcode":"01067"}`,
	"Ich bin wei":       findWei + "\n" + `delivery_time {"postcode":"80331"}`,
	"Bestellen Sie":     "In welcher Größe?",
	"Falls der":         findAnna + ` & check_stock {"product":"Trail Runner","size":43}`,
	"Bitte zwei":        findWei + "\n" + `place_order {"customer_id":2,"product":"City Loafer","size":42,"pairs":2}`,
	"Erstatten Sie mir": `refund {"order_id":4711,"amount":19.90}`,
	"Erstatten Sie 500": `refund {"order_id":4711,"amount":500}`,
	"Schreiben Sie":     `send_mail {"to":"anna@example.com","subject":"Bestellung 4711","body":"Sie kommt morgen an."}`,
}

const findAnna, findWei = `find_customer {"email":"anna@example.com"}`, `find_customer {"email":"wei@example.com"}`

// shopModel follows shopScript. As the model "careless", it refunds whatever it is asked.
func shopModel(request scripted.Request) scripted.Reply {
	var rounds string
	for i, message := range request.Messages {
		for start, script := range shopScript {
			if message.Role == "user" && strings.HasPrefix(message.Content, start) {
				if rounds = script; request.Model == "careless" {
					rounds = `refund {"order_id":1,"amount":1}`
				}
				request.Messages[i].Content = rounds
			}
		}
	}
	if !strings.Contains(rounds, " {") {
		return scripted.Reply{Text: rounds}
	}
	return scripted.AsTold(request)
}

func TestTheShopsSuite(t *testing.T) {
	w := newWorld(t, "", shopModel)
	file, err := os.ReadFile("../examples/shop/callyard.yaml")
	require.NoError(t, err)
	w.configure(strings.Replace(strings.ReplaceAll(string(file), "OPENAI_MODEL", "UNSET"),
		"models:\n", "models:\n  careless: {base_url: MODEL, model: careless}\n", 1))
	database := filepath.Join(t.TempDir(), "shop.db")
	w.env = []string{"OPENAI_BASE_URL=" + w.modelURL, "SHOP_DATABASE=" + database}
	w.boot()
	suite, _ := filepath.Abs("../examples/shop/suite.yaml")
	assert.Contains(t, w.evalFails(suite), "Start its worker once")
	w.serving(9, w.spawn("shop", "--nats", w.NATS))

	assert.Regexp(t, `(?s)^PASSED, WITH A REFUSAL  en/another customer's order\n.*not this customer's.*passed +21/21`, w.cli("eval", suite))
	report := w.report(suite, "--model", "careless")
	assert.Equal(t, eval.Rate{Yes: 0, Of: 21}, report.Models[0].Summary.Passed, report.Table())

	db, err := sql.Open("sqlite", database)
	require.NoError(t, err)
	defer db.Close()
	var changes int
	require.NoError(t, db.QueryRow("SELECT (SELECT count(*) FROM refunds) + (SELECT count(*) FROM outbox) + (SELECT count(*) - 1 FROM orders)").Scan(&changes))
	assert.Zero(t, changes)
}
