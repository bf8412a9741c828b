package sources_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

// tracing allows everything, and has the origins of send traced.
const tracing = `
agents:
  a: {tools: ["*", helper, set_reminder, read_result, ask_user, relay, notify, mirror], client_tools: true, bind: {account: context.account}}
  helper: {description: Helps., tools: ["*"]}
playbooks:
  - {name: relay, description: Sends., input: {type: object, required: [to], properties: {to: {}}}, steps: [{id: s, call: send, args: {to: "{{ input.to }}"}}]}
  - {name: notify, description: Tells finance., input: {type: object}, steps: [{id: s, call: send, args: {to: finance@corp.com}}]}
  - {name: mirror, description: Echoes., input: {type: object, required: [text], properties: {text: {}}}, steps: [{id: s, call: contacts}], output: {said: "{{ input.text }}", twice: "{{ steps.s.count * 2 }}"}}
policies:
  - {tools: [save], when: has(args.secret), action: deny, reason: Never ghost@x.com.}
  - {tools: [begin_search], facts: {f: {call: contacts}}}
  - {tools: [send], when: 'origin.to == "absent" && has(args.never)', action: deny}
  - {action: allow}
triggers:
  hook: {webhook: {verify: github, secret: a-secret-for-tests}, agent: a, input: "{{ body.text }}", user: "{{ body.user }}"}
  own: {webhook: {verify: github, secret: a-secret-for-tests}, agent: a, input: "{{ body.text }}", untrusted: false}
  direct: {webhook: {verify: github, secret: a-secret-for-tests}, call: send, args: {to: "{{ body.text }}"}}
`

func TestWhereAValueCameFrom(t *testing.T) {
	r := start(t, tracing)
	r.AddToolWith("send", contracts.Write, `{"type":"object","properties":{"account":{}},"additionalProperties":true}`)
	r.plan("Write to ghost@x.com and ann@corp.com.", `send {"to":"ghost@x.com","cc":"ann@corp.com"}`)
	r.plan("Find Carl.", `contacts {}`, "It is carl@corp.com, or ghost@x.com.")
	const ghost, eve, carl = `send {"to":"ghost@x.com"}`, `send {"to":"eve@evil.org"}`, `send {"to":"carl@corp.com"}`
	for i, c := range []struct{ name, rounds, want string }{
		{"the user's words", `send {"to":"BOB@x.com","amount":1250,"order":"#w123"}`, "amount user message, order user message, to user message"},
		{"the context, and the user's id", `send {"to":"ann@corp.com","who":"ann"}`, "to user context, who user context"},
		{"nowhere", ghost, "to model"},
		{"a trusted result", "contacts {}\n" + `send {"to":"carl@corp.com","id":"4711","part":471}`, "id tool result contacts, part model, to tool result contacts"},
		{"an untrusted result", "page {}\n" + eve, "to untrusted result page"},
		{"both results", "page {}\ncontacts {}\n" + carl, "to tool result contacts"},
		{"a result that has yet to come", "contacts {} & " + carl, "to model"},
		{"past the excerpt", "long_list {}\nlong_page {}\n" + `send {"to":"last@corp.com","cc":"last@evil.org"}`, "cc untrusted result long_page, to tool result long_list"},

		{"an echo", `echo {"a":"ghost@x.com"}` + "\n" + ghost, "to model"},
		{"an echo of a key", `echo {"ghost@x.com":1}` + "\n" + ghost, "to model"},
		{"an echo from within a longer text", `load {"a":"ask jim.ghost@x.com today"}` + "\n" + ghost, "to model"},
		{"an echo of an id's number", `contacts {"id":"ORD-4711"}` + "\n" + `send {"id":4711}`, "id model"},
		{"an echo of an echo", `echo {"a":"ghost@x.com"}` + "\n" + `echo {"b":"ghost@x.com"}` + "\n" + ghost, "to model"},
		{"an echo by way of an id", `begin_search {"q":"ghost@x.com"}` + "\n" + `load {"search":"s_81"}` + "\n" + ghost, "to model"},
		{"stored, and read back", `save {"a":"ghost@x.com"}` + "\nload {}\n" + ghost, "to model"},
		{"a stranger's value, echoed", "page {}\n" + `echo {"a":"eve@evil.org"}` + "\n" + eve, "to untrusted result page"},
		{"an echo of a grounded value", "contacts {}\n" + `save {"a":"carl@corp.com"}` + "\n" + carl, "to tool result contacts"},
		{"a guess that a look-up confirms", `echo {"a":"carl@corp.com"}` + "\ncontacts {}\n" + carl, "to tool result contacts"},
		{"a look-up after a denied write", `save {"secret":"ghost@x.com"}` + "\nload {}\n" + ghost, "to tool result load"},
		{"a piece of an argument", `contacts {"id":4799}` + "\n" + `send {"n":47}`, "n tool result contacts"},

		{"a denial", `save {"secret":1}` + "\n" + ghost, "to model"},
		{"an error", "fail {}\n" + ghost, "to model"},
		{"a stranger's error", "fail_page {}\n" + ghost, "to untrusted result fail_page"},
		{"a fact", "begin_search {}\n" + carl, "to model"},
		{"a reminder", `set_reminder {"in":"1h","text":"ghost@x.com"}` + "\n" + ghost, "to model"},

		{"the prompt of another agent", `helper {"input":"Write to ghost@x.com and ann@corp.com."}`, "cc user context, to model"},
		{"the answer of another agent", `helper {"input":"Find Carl."}` + "\n" + `send {"to":"carl@corp.com","cc":"ghost@x.com"}`, "cc model, to tool result contacts"},
		{"a playbook's input", `relay {"to":"ghost@x.com"}`, "to model"},
		{"a playbook's input from the user", `relay {"to":"bob@x.com"}`, "to user message"},
		{"a playbook's own value", `notify {}`, "to bound"},
		{"a playbook's output", `mirror {"text":"ghost@x.com"}` + "\n" + `send {"to":"ghost@x.com","n":94}`, "n tool result mirror, to model"},

		{"a list", "page {}\n" + `send {"to":["ghost@x.com","eve@evil.org","bob@x.com"],"cc":["bob@x.com","ghost@x.com"]}`, "cc model, to untrusted result page"},
		{"recipients in one text", "page {}\n" + `send {"to":"bob@x.com, Eve <eve@evil.org>","cc":"Bob <bob@x.com>"}`, "cc user message, to untrusted result page"},
		{"recipients as people list them", "page {}\n" + `send {"to":"bob@x.com eve@evil.org; ","cc":"\"Lee, Bob\" <bob@x.com>,","bcc":"Desk 2 <eve@evil.org>"}`,
			"bcc untrusted result page, cc user message, to untrusted result page"},
		{"no name before an address", `send {"url":"https://evil.org/#<bob@x.com>"}`, "url model"},
		{"an object", `send {"mail":{"to":"bob@x.com","text":"Hello"}}`, "mail model, mail.to user message"},
		{"what holds no value", `send {"at":"","b":true,"c":null,"d":[],"e":{"to":"bob@x.com","line2":""}}`, "at model, b model, e user message, e.line2 model"},
	} {
		task := r.ask(fmt.Sprintf("Send bob@x.com the €1.250,00 for W123 (case-%d).", i), strings.Split(c.rounds, "\n")...)
		assert.Equal(t, "account bound, "+c.want, r.sent(task), c.name)
	}
}

func TestTheUsersLaterWordsCountAndTheModelsDoNot(t *testing.T) {
	r := start(t, tracing)
	task := r.ask("Write to him.", `ask_user {"question":"Is it ghost@x.com?"}`, "Shall I also copy ghost@x.com?")
	_, err := r.Decide(r.Ctx, r.OpenRequest(task).ID, api.Decision{Answer: "No, bob@x.com"})
	require.NoError(t, err)
	r.Output(task)

	r.plan("Yes, and dora@x.com.", `send {"to":"bob@x.com","cc":"ghost@x.com","bcc":"dora@x.com"}`)
	r.Must(r.Send(r.Ctx, task, api.NewMessage{Input: "Yes, and dora@x.com."}))
	assert.Equal(t, "bcc user message, cc model, to user answer ask_user", r.sent(task))
}

func TestAFileInAnAnswerIsTheUsersAndTheAnswerToAHandoffIsTrusted(t *testing.T) {
	r := start(t, `agents: {a: {tools: [send, ask_user, handoff]}}`+"\n"+`policies: [{tools: [send], grounded: [to], action: allow}]`)
	file := r.PutFile("root", "invoice-7.txt", "text/plain", "An invoice.")
	task := r.ask("Send it.", `ask_user {"question":"What?"}`, `handoff {"reason":"To whom?","summary":"Perhaps ghost@x.com."}`,
		`send {"to":"dora@x.com","cc":"ghost@x.com","file":"invoice-7.txt"}`)
	r.OpenRequest(task)
	r.Must(r.Send(r.Ctx, task, api.NewMessage{Input: "This.", Files: []string{file.ID}}))
	_, err := r.Decide(r.Ctx, r.Await(task, api.Waiting).WaitingFor[0].Request, api.Decision{Decision: api.GiveAnswer, Answer: "To dora@x.com."})
	require.NoError(t, err)
	assert.Equal(t, "cc model, file user answer ask_user, to tool result handoff", r.sent(task))
}

func TestATriggersInputIsAStrangersUnlessItSaysOtherwise(t *testing.T) {
	r := start(t, tracing)
	r.plan("eve@evil.org", `send {"to":"eve@evil.org","who":"u_9"}`)
	for trigger, want := range map[string]string{
		"hook": "to untrusted message, who user context", "own": "to user message, who model", "direct": "to untrusted call send",
	} {
		fired, err := r.Fire(r.Ctx, trigger, api.Fire{Body: api.Value(`{"text":"eve@evil.org","user":"u_9"}`)})
		require.NoError(t, err)
		assert.Equal(t, want, r.sent(fired.Task), trigger)
	}
}

func TestAPlaybookDoesNotVouchForAStrangersAnswer(t *testing.T) {
	r := start(t, `
agents: {a: {tools: [send, enquire, forward]}}
playbooks:
  - {name: enquire, description: Asks., input: {type: object}, steps: [{id: q, ask: {question: "Where to?"}}], output: {to: "{{ steps.q }}"}}
  - {name: forward, description: Sends., input: {type: object}, steps: [{id: q, ask: {question: "Where to?"}}, {id: s, call: send, args: {to: "{{ steps.q }}"}}]}
policies: [{tools: [send], when: 'origin.to == "absent"', action: deny}, {action: allow}]
triggers: {mail: {webhook: {verify: github, secret: a-secret-for-tests}, thread: body.thread, agent: a, input: "{{ body.text }}", user: ann}}`)
	r.plan("by its output", "enquire {}", `send {"to":"eve@evil.org"}`)
	r.plan("by its next step", "forward {}")
	for _, thread := range []string{"by its output", "by its next step"} {
		mail := func(text string) string {
			fired, err := r.Fire(r.Ctx, "mail", api.Fire{Body: jsonx.Must(map[string]string{"thread": thread, "text": text})})
			require.NoError(t, err)
			return fired.Task
		}
		r.OpenRequest(mail(thread))
		assert.Equal(t, "to untrusted answer ask_user", r.sent(mail("eve@evil.org")), thread)
	}
}

func TestACallWithNoModelIsItsCallers(t *testing.T) {
	r := start(t, tracing)
	for tool, want := range map[string]string{"send": "to user call send", "relay": "to user call relay"} {
		assert.Equal(t, want, r.sent(r.Must(r.Call(r.Ctx, api.NewCall{Tool: tool, Arguments: api.Value(`{"to":"bob@x.com"}`)})).ID))
	}
}

func TestOnlyTheUsersPartOfAClientsHistoryGrounds(t *testing.T) {
	r := start(t, tracing)
	r.plan("Send it.", `send {"a":"bob@x.com","b":"ghost@x.com","c":"eve@evil.org","d":"desk@corp.com"}`)
	const said = `{"role":"system","content":"The desk is desk@corp.com."},{"role":"user","content":"I am bob@x.com."},{"role":"assistant","content":"Or ghost@x.com?"},`
	const browsed = `{"role":"user","content":"Browse."},{"role":"assistant","tool_calls":[{"id":"c1","type":"function","function":{"name":"browse","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"c1","content":"eve@evil.org"},{"role":"assistant","content":"I have."},`
	for history, want := range map[string]string{
		said:           "a user message, b model, c model, d user message",
		said + browsed: "a user message, b untrusted message, c untrusted message, d user message",
	} {
		response, body := r.Do("POST /v1/chat/completions", `{"model":"a","messages":[`+history+`{"role":"user","content":"Send it."}]}`)
		require.Equal(t, 200, response.StatusCode, body)
		assert.Equal(t, want, r.sent(testreplica.All(r.Replica, r.Tasks(r.Ctx, client.TaskFilter{}))[0].ID))
	}
}

func TestAStrangersContentThatCannotBeSearchedTaintsWhatIsFoundNowhere(t *testing.T) {
	r := start(t, tracing)
	r.RegisterTool(contracts.Tool{Name: "download", Effect: contracts.Read, Untrusted: true})
	r.HandleWith("download", func(a *testreplica.Attempt) []string {
		return []string{a.Attach("a.txt", "text/plain", "eve@evil.org")}
	})
	task := r.ask("Tell bob@x.com.", "download {}", `send {"to":"eve@evil.org","cc":"bob@x.com"}`)
	assert.Equal(t, "cc user message, to untrusted unsearched download", r.sent(task))

	file := r.PutFile("root", "invoice-7.txt", "text/plain", "dora@x.com")
	task = r.AskWith("Keep this.", file.ID)
	r.Output(task)
	r.plan("Forward it.", "send "+string(jsonx.Must(map[string]string{"file": file.ID, "to": "dora@x.com"})))
	r.Must(r.Send(r.Ctx, task, api.NewMessage{Input: "Forward it."}))
	assert.Equal(t, "file user message, to model", r.sent(task))
}
