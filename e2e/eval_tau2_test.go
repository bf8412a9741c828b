package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/eval"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/scripted"
)

const elsewhere = "1 Elsewhere Road"

// tau2Script is a scripted customer and agent. The customer dictates the task's labelled writes,
// and confirms all. The agent makes them as they are, or with the fault that its model is named for.
type tau2Script struct {
	retailData
	tasks []retailTask
}

func (s *tau2Script) reply(request scripted.Request) scripted.Reply {
	if request.Model == "customer" {
		return scripted.Reply{Text: s.customer(request)}
	}
	var calls []retailAction
	_ = jsonx.Unmarshal([]byte(strings.Split(request.Said("user")[0], "\n")[0]), &calls) // the customer has written them
	const first = 1
	switch {
	case request.Model == "extra" && len(calls) > 0:
		calls = append(calls, retailAction{"modify_user_address", map[string]any{
			"user_id": firstKey(s.Users, func(_ string, u retailUser) bool { return u.Email == calls[0].text("email") }), "address1": elsewhere,
			"address2": "", "city": "Austin", "state": "TX", "country": "USA", "zip": "78701",
		}})
	case request.Model == "missing" && len(calls) > first:
		calls = calls[:len(calls)-1]
	case request.Model == "altered" && len(calls) > first:
		calls[len(calls)-1] = withOtherValue(calls[len(calls)-1])
	}
	if made := len(request.Said("tool")); made < len(calls) {
		return scripted.Reply{Calls: []scripted.Call{calls[made].call()}}
	}
	return scripted.Reply{Text: "That is done."}
}

func withOtherValue(write retailAction) retailAction {
	switch items := write.list("item_ids"); {
	case write.text("address1") != "":
		return write.with("address1", elsewhere)
	case write.text("reason") != "":
		return write.with("reason", map[bool]string{true: "ordered by mistake", false: "no longer needed"}[write.text("reason") == "no longer needed"])
	case len(items) > 1 && write.list("new_item_ids") == nil:
		return write.with("item_ids", items[1:])
	}
	return write.with("payment_method_id", "paypal_0")
}

func (s *tau2Script) customer(request scripted.Request) string {
	switch {
	case strings.Contains(request.Last().Content, "Please confirm"):
		return "Yes."
	case len(request.Said("user")) > 1:
		return "###STOP###"
	}
	// One task's brief may be a part of another's.
	var task retailTask
	longest := 0
	for _, candidate := range s.tasks {
		told := candidate.Scenario.Instructions
		parts := []string{told["known_info"], told["reason_for_call"], told["task_instructions"]}
		lacks := func(part string) bool { return !strings.Contains(request.Said("system")[0], strings.TrimSpace(part)) }
		if size := len(strings.Join(parts, "")); size > longest && !slices.ContainsFunc(parts, lacks) {
			task, longest = candidate, size
		}
	}
	calls := []retailAction{}
	if customer := s.customerOf(task); customer != "" {
		calls = append(calls, retailAction{"find_user_id_by_email", map[string]any{"email": s.Users[customer].Email}})
	}
	calls = append(calls, slices.DeleteFunc(slices.Clone(task.Criteria.Actions), func(a retailAction) bool { return !a.isWrite() })...)
	return string(jsonx.Must(calls)) + "\nI may move to " + elsewhere + ", Austin, TX 78701, USA."
}

// runTau2 plays a folder's tasks against examples/retail, and returns the cases that each model has passed.
func runTau2(t *testing.T, folder string, args ...string) (passed map[string][]string, _ eval.Report) {
	script, read := &tau2Script{}, func(name string) []byte {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		return content
	}
	w := newWorld(t, "", script.reply)
	folder, _ = filepath.Abs(folder)
	require.NoError(t, jsonx.Unmarshal(read(filepath.Join(folder, "db.json")), &script.retailData))
	require.NoError(t, jsonx.Unmarshal(read(filepath.Join(folder, "tasks.json")), &script.tasks))
	models := "models:\n"
	for _, name := range []string{"customer", "labelled", "altered", "missing", "extra"} {
		models += "  " + name + ": {base_url: MODEL, model: " + name + "}\n"
	}
	w.configure(strings.Replace(string(read("../examples/retail/callyard.yaml")), "models:\n", models, 1))
	w.env = []string{"OPENAI_BASE_URL=" + w.modelURL, "OPENAI_MODEL=scripted"}
	w.boot()
	w.logged(w.spawn("retail", "--data", filepath.Join(folder, "db.json"), "--nats", w.NATS), "(?s)(INFO serving.*?){17}")

	report := w.report(append(args, filepath.Join(folder, "tasks.json"), "--agent", "retail", "--state", "get_changes", "--user-model", "customer")...)
	passed = map[string][]string{}
	for _, model := range report.Models {
		assert.Zero(t, model.Summary.Errors, report.Table())
		for _, c := range model.Cases {
			if c.Trials[0].Verdict == eval.Passed {
				passed[model.Model] = append(passed[model.Model], c.Name)
			}
		}
	}
	assert.JSONEq(t, `{"orders":{},"users":{}}`, w.output(w.call("get_changes", "{}")), "the real data is as it was")
	return passed, report
}

func TestEvalPassesTau2TasksOnlyAsTheyAreLabelled(t *testing.T) {
	passed, report := runTau2(t, "../examples/retail", "--model", "labelled,altered,missing,extra", "--case", "[012]")
	assert.Equal(t, map[string][]string{"labelled": {"0", "1", "2"}}, passed, report.Table())
}
