package console_test

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func linkNamed(t *testing.T, page, name string) string {
	t.Helper()
	match := regexp.MustCompile(`href="([^"]+)"[^<]*>` + name).FindStringSubmatch(page)
	require.NotNil(t, match, "there is no link %s", name)
	return match[1]
}

var anyTag = regexp.MustCompile(`<[^>]*>`)

func TestTheAuditPageReadsAsSentences(t *testing.T) {
	r := startShop(t)
	task := r.Ask(largeRefund)
	_, err := r.As("cfo").Decide(r.Ctx, r.OpenRequest(task).ID, api.Decision{Decision: api.Reject, Comment: "<b>Too much\u202e"})
	require.NoError(t, err)
	r.Await(task, api.Completed)
	audrey := signedIn(r, "audrey")
	read := func(path string) string {
		return html.UnescapeString(anyTag.ReplaceAllString(audrey.get(path).source, ""))
	}
	shown := read("/audit")
	for _, want := range []string{
		"root sent a message", "a asked to call refund, and policy required approval for it (policies[1], version 1)",
		"cfo rejected refund", `<b>Too much\u202e`, "closed the request about refund as rejected", "put version 1 of the agent a in force",
	} {
		assert.Contains(t, shown, want)
	}
	assert.Contains(t, audrey.get("/audit?person=cfo").html, `href="/tasks/`+task)
	assert.NotContains(t, read("/audit?person=+cfo"), "sent a message")
	for _, nothing := range []string{"tool=find", "agent=nobody", "tenant=acme", "until=2020-01-01T00:00", "since=2999-01-01"} {
		assert.Contains(t, read("/audit?"+nothing), "No event matches", nothing)
	}
	assert.Contains(t, read("/audit?since=yesterday"), "is a time such as")

	r.Must(r.Erase(r.Ctx, task))
	shown = read("/audit?task=" + task)
	assert.Contains(t, shown, "cfo rejected refund")
	assert.Contains(t, shown, "root erased the task")
	assert.NotRegexp(t, "DE02|Too much", shown)
	for _, path := range []string{"/audit", "/audit/export", "/audit/verify"} {
		assert.Equal(t, http.StatusForbidden, signedIn(r, "app").get(path).StatusCode, path)
	}
}

func TestALongTrailIsPagedExportedAndVerifiedInSteps(t *testing.T) {
	r := startShop(t)
	var last string
	for i := range 260 {
		last = r.Must(r.Call(r.Ctx, api.NewCall{Tool: "close", Arguments: fmt.Appendf(nil, `{"n":%d}`, i)})).ID
	}
	entries, audrey := testreplica.All(r, r.Audit(r.Ctx, client.AuditFilter{Tool: "close"})), signedIn(r, "audrey")
	require.Greater(t, len(entries), 260)
	var lines strings.Builder
	var want, rows []string
	for _, entry := range entries {
		fmt.Fprintf(&lines, "%s\n", jsonx.Must(entry))
		want = append(want, fmt.Sprint(entry.Task, "-", entry.Event.Seq))
	}
	shown := audrey.get("/audit?tool=close").html
	for ; ; shown = audrey.get(linkNamed(t, shown, "Next page")).html {
		for _, row := range regexp.MustCompile(`<tr id="(.+?)"`).FindAllStringSubmatch(shown, -1) {
			rows = append(rows, row[1])
		}
		if !strings.Contains(shown, "Next page") {
			break
		}
	}
	slices.Reverse(rows)
	assert.Equal(t, want, rows)
	assert.Equal(t, lines.String(), audrey.get(linkNamed(t, shown, "Export")).source, "the last page exports all pages")

	verify := func(fields ...string) (result string, steps int) {
		for carried := regexp.MustCompile(`name="so_far" value="(.+?)"`); ; steps++ {
			answer := audrey.post("/audit/verify", fields...)
			match := carried.FindStringSubmatch(answer.source)
			if match == nil {
				return answer.html, steps + 1
			}
			assert.NotContains(t, answer.html, "Every hash matches")
			fields = []string{"so_far", html.UnescapeString(match[1])}
		}
	}
	result, steps := verify()
	assert.Greater(t, steps, 1)
	assert.Regexp(t, `Every hash matches.</b>\s+Checked: 260 tasks and the changes of definitions`, result)
	r.Edit("UPDATE events SET doc = replace(doc, 'close', 'other') WHERE task = $1 AND seq = 1", entries[0].Task)
	result, _ = verify()
	assert.Contains(t, result, "1 chain does not verify")
	assert.Contains(t, result, entries[0].Task+"</a>: event 1 was altered")
	result, _ = verify("task", last)
	assert.Regexp(t, `Every hash matches.</b>\s+Checked: 1 task,`, result)
}

func TestTheAuditPageLeavesEvaluationsOutUntilAsked(t *testing.T) {
	r := startShop(t)
	evaluation := testreplica.NewTask("Played")
	evaluation.Evaluation = &api.Evaluation{}
	played, ordinary, audrey := r.Must(r.Submit(r.Ctx, evaluation)).ID, r.Ask("Meant"), signedIn(r, "audrey")
	for path, included := range map[string]bool{"/audit": false, "/audit?person=root": false, "/audit?evaluations=too": true, "/audit?task=" + played: true} {
		shown := audrey.get(path).html
		assert.Equal(t, included, strings.Contains(shown, "Played"), path)
		assert.Equal(t, included, strings.Contains(audrey.get(linkNamed(t, shown, "Export")).html, "Played"), path)
	}
	assert.Contains(t, audrey.get("/audit/export").html, "Played")
	listed := testreplica.All(r, r.Audit(r.Ctx, client.AuditFilter{Person: "root", WithoutEvaluations: true}))
	require.Len(t, listed, 1)
	assert.Equal(t, ordinary, listed[0].Task)
}

func TestTheInputOfACalledAgentIsNobodysMessage(t *testing.T) {
	r := testreplica.Start(t, strings.Replace(strings.Replace(shop, "handoff]", "other]", 1), "other: {}", "other: {description: Helps.}", 1), scripted.AsTold)
	r.Output(r.Ask(`other {"input":"Help"}`))
	shown := signedIn(r, "audrey").get("/audit").html
	assert.Contains(t, shown, "passed a call’s input on")
	assert.NotContains(t, shown, "Someone")
}
