package tenancy_test

import (
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

// longWait only ends a test that is stuck.
const longWait = time.Minute

const pricedModel = "models: {default: {base_url: SCRIPTED, model: scripted, price: {input: 1, output: 1}}}"

const definitions = pricedModel + `
agents: {a: {tools: [find, refund, set_reminder], client_tools: true}}
totals: {refunded: {tools: [refund], sum: args.amount, per: user}}
policies:
  - {tools: [slow], lock: "'the same'"}
  - {tools: [refund], action: require_approval}
playbooks: [{name: asking, description: Asks., steps: [{id: only, ask: {question: Why?}}]}]
triggers: {nightly: {every: 24h, agent: a, input: hello, tenant: acme}}
connections: {calendar: {tools: [idle]}}
connection_keys: [MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=]
`

// withKeys gives both tenants a key for each role. All have the same name, so only the tenant tells them apart.
func withKeys(file string) string {
	file += "auth:\n  oidc: {issuer: SCRIPTED, audience: callyard, tenant_claim: org}\n  operators: [oncall]\n  mcp: {users: [staff]}\n"
	file += "  end_users: {origins: ['https://shop.example.com']}\n"
	file += "  keys:\n    - {name: root, key: root, roles: [admin]}\n    - {name: vendor, key: vendor, roles: [admin]}\n"
	for _, tenant := range []string{"acme", "globex"} {
		for _, role := range roles() {
			file += fmt.Sprintf("    - {name: app, key: %[1]s-%[2]s, roles: [%[2]s], tenant: %[1]s}\n", tenant, role)
		}
	}
	return file
}

func roles() []string { return append(access.BuiltInRoles(), "oncall", "staff") }

// strangers are globex's keys, and one with no tenant that names globex in each request.
func strangers() []string {
	keys := []string{"vendor"}
	for _, role := range roles() {
		keys = append(keys, "globex-"+role)
	}
	return keys
}

// installation is a replica in which each tenant has one task of its own.
type installation struct {
	*testreplica.Replica
	database string
	own      map[string]string
	visitors map[string]*visitor
}

func install(t *testing.T, database string) *installation {
	r := testreplica.StartOn(t, database, withKeys(definitions), scripted.AsTold)
	r.AddTool("find", contracts.Read)
	r.AddTool("refund", contracts.Write)
	r.AddTool("slow", contracts.Read)
	r.AddToolWith("inspect", contracts.Read, testreplica.FileSchema)
	r.AddTool("idle", contracts.Read)
	r.StopWorker("idle", contracts.Read)
	r.AnswerWith("slow", func(int) contracts.Outcome { return "" })
	r.AddTool("broken", contracts.Read)
	r.AnswerWith("broken", func(int) contracts.Outcome { return contracts.Failed })
	in := &installation{r, database, map[string]string{}, map[string]*visitor{}}
	for _, tenant := range []string{"acme", "globex"} {
		in.own[tenant] = r.Must(r.As(tenant+"-admin").Submit(r.Ctx, testreplica.NewTask("hello"), client.Wait(longWait))).ID
	}
	return in
}

// fillForAcme gives acme one of everything, and returns the ids.
func (in *installation) fillForAcme() map[string]string {
	acme, ids := in.as("acme-admin"), map[string]string{}
	create := func(route, body, name, prefix string) {
		_, target, _ := strings.Cut(route, " ")
		answer := acme.do(route, target, body)
		require.Regexp(in.T, "^20", answer)
		ids[name] = regexp.MustCompile(prefix + `_[0-9a-f]{32}\w*`).FindString(jsonIn(answer))
		require.NotEmpty(in.T, ids[name], answer)
		in.settle()
	}
	create("POST /v1/files", "an invoice", "$FILE", "file")
	create("POST /v1/files", "a draft", "$UPLOAD", "file")
	create("POST /v1/tasks", firstTask, "$FIRST", "task")
	create("POST /v1/tasks", `{"agent":"a","user":"ada","files":["`+ids["$FILE"]+`"],"input":"find {}\nset_reminder {\"text\":\"x\",\"in\":\"48h\"}"}`, "$TASK", "task")
	create("POST /v1/tasks", `{"agent":"a","user":"ada","input":"refund {\"amount\":20}"}`, "$WAITING", "task")
	create("POST /v1/calls", slowCall, "$QUEUED", "task")
	create("POST /v1/calls", `{"tool":"broken"}`, "$FAILED", "task")
	in.Await(ids["$FAILED"], api.Failed)
	create("POST /v1/eval-runs", evalRun, "$BASELINE", "eval")
	create("POST /v1/eval-runs", evalRun, "$EVAL", "eval")
	create("POST /v1/user-tokens", `{"user":"ada","agent":"a"}`, "$MINTED", "token")
	create("POST /v1/pauses", pause, "$PAUSE", "pause")
	create("POST /v1/pauses", `{"tools":["idle"],"reason":"Another"}`, "$CONSOLEPAUSE", "pause")
	create("POST /v1/chat/completions", chat, "$CLIENTCALL", "call")
	create("POST /v1/responses", response, "$RESPONSE", "resp")
	create("POST /mcp", askingCall, "$HANDLE", "task")
	ids["$STATE"] = regexp.MustCompile(`"requestState":"(.+?)"`).FindStringSubmatch(acme.do("POST /mcp", "/mcp", stateless("tools/call", `"name":"asking"`)))[1]
	ids["$KEY"] = regexp.MustCompile(`key_[0-9a-f]{32}`).FindString(in.as("root").do("POST /v1/keys", "/v1/keys", newKey))
	for _, user := range []string{"ada", "bob"} {
		require.Regexp(in.T, "^200", acme.do("PUT /v1/", "/v1/users/"+user+"/connections/calendar", tokens))
	}
	ids["$CALL"] = in.Await(ids["$TASK"], api.Completed).Calls[0].Call
	ids["$REMINDER"] = testreplica.All(in.Replica, in.Reminders(in.Ctx, ids["$TASK"]))[0].ID
	ids["$REQUEST"], ids["$QUESTION"] = in.OpenRequest(ids["$WAITING"]).ID, in.OpenRequest(ids["$HANDLE"]).ID
	require.Eventually(in.T, func() bool {
		active, err := in.Record.CountActive(in.Ctx)
		return active == 0 && err == nil
	}, longWait, 20*time.Millisecond, "a task's row changes until it has parked")
	return ids
}

// bookkeeping are the tables that any request may change, and that hold nothing of a tenant's.
var bookkeeping = []string{"definitions_generation", "gates", "open_request_counts", "outbox", "passes", "sessions"}

// rowsOfOthersThan reads the whole database, but for the rows that name the tenant or something of its own.
func (in *installation) rowsOfOthersThan(tenant string) (rows []string) {
	driver, address, tables := "pgx", in.database, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
	if path, isSQLite := strings.CutPrefix(address, "sqlite:"); isSQLite {
		driver, address, tables = "sqlite", path+"?_pragma=busy_timeout(60000)", "SELECT name FROM sqlite_schema WHERE type = 'table'"
	}
	db, err := sql.Open(driver, address)
	require.NoError(in.T, err)
	defer db.Close()
	for _, table := range in.read(db, tables) {
		if !slices.Contains(bookkeeping, table) {
			rows = append(rows, in.read(db, "SELECT '"+table+"', * FROM "+table)...)
		}
	}
	own := []string{tenant}
	for _, table := range []string{"tasks", "calls", "files"} {
		own = append(own, in.read(db, "SELECT id FROM "+table+" WHERE tenant = '"+tenant+"'")...)
	}
	slices.Sort(rows)
	return slices.DeleteFunc(rows, regexp.MustCompile(strings.Join(own, "|")).MatchString)
}

// read returns each row as a line of text.
func (in *installation) read(db *sql.DB, query string) (lines []string) {
	rows, err := db.QueryContext(in.Ctx, query)
	require.NoError(in.T, err)
	defer rows.Close()
	columns, err := rows.Columns()
	require.NoError(in.T, err)
	for rows.Next() {
		values, into := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range values {
			into[i] = &values[i]
		}
		require.NoError(in.T, rows.Scan(into...))
		var line []string
		for _, value := range values {
			line = append(line, value.String)
		}
		lines = append(lines, strings.Join(line, " "))
	}
	require.NoError(in.T, rows.Err())
	return lines
}
