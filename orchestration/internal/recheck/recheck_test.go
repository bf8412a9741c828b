package recheck_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/recheck"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

var tools = map[string]string{
	"get_order": `{"properties":{"order":{"type":"integer"}},"required":["order"]}`,
	"send_parcel": `{"required":["city"],"properties":{"city":{"type":"string"},"weight":{"type":"number","maximum":30},"insured":{"type":"boolean"},
		"speed":{"type":"string","enum":["slow","express"]},"label":{"type":"string"},"day":{"type":"string"},
		"box":{"type":"object","properties":{"width":{"type":"integer"},"height":{"type":"integer"}}}}}`,
	"find_depot": `{"properties":{"town":{"type":"string","description":"Such as Reno, NV."}},"required":["town"]}`,
	"lookup":     `{"properties":{"what":{"type":"string"}},"required":["what"]}`,
	"ask_user":   `{"properties":{"question":{"type":"string"}}}`,
}

func promptFor(t *testing.T, message string, earlier ...transcript.Entry) model.Prompt {
	prompt := model.Prompt{
		Settings:     api.ModelSettings{Provider: "llamacpp", API: model.Chat, CheckCalls: true, Revision: model.Revision},
		Instructions: definition.DefaultInstructions + "\n\nShip things.", Now: "It is Monday, 2026-03-02.",
		Entries: append(earlier, transcript.Entry{Text: message}),
	}
	for name, parameters := range tools {
		tool, err := schema.NewTool(contracts.Tool{Name: name, Description: "Knows the stock.", Effect: contracts.Read, Parameters: json.RawMessage(parameters)})
		require.NoError(t, err)
		prompt.Tools = append(prompt.Tools, tool)
	}
	return prompt
}

// replyOf reads "tool {…} & tool {…}" as calls, and anything else as text.
func replyOf(written string) *api.ModelReply {
	reply := &api.ModelReply{Text: written, Usage: api.Usage{InputTokens: 10}}
	for each := range strings.SplitSeq(written, " & ") {
		if tool, arguments, _ := strings.Cut(each, " "); tools[tool] != "" {
			reply.Text, reply.Calls = "", append(reply.Calls, api.ModelCall{Tool: tool, Arguments: arguments})
		}
	}
	return reply
}

func writtenOf(reply *api.ModelReply) string {
	var calls []string
	for _, each := range reply.Calls {
		calls = append(calls, each.Tool+" "+each.Arguments)
	}
	return reply.Text + strings.Join(calls, " & ")
}

// script is a test double for the model. Where it has no reply of its own, it repeats the first.
type script struct{ first, plain, listed, single string }

func (s script) run(prompt model.Prompt) (reply *api.ModelReply, asked []model.Prompt) {
	reply = recheck.Calls(prompt, replyOf(s.first), func(again model.Prompt) (*api.ModelReply, *model.Failure) {
		asked = append(asked, again)
		written := []string{s.plain, s.listed, s.single}[min(len(asked), 3)-1]
		if written == "" {
			written = s.first
		}
		return replyOf(written), nil
	})
	return reply, asked
}

func TestWhatACheckMakesOfTheReplies(t *testing.T) {
	const oslo, bergen, sorry = `send_parcel {"city":"Oslo"}`, `send_parcel {"city":"Bergen"}`, "I cannot do that."
	with := func(members string) string { return `send_parcel {"city":"Oslo",` + members + `}` }
	result := transcript.Entry{Reply: replyOf(`lookup {}`), Results: []string{`{"order":4711}`}}
	for name, c := range map[string]struct {
		message string
		earlier []transcript.Entry
		script
		want string // "" is the first reply
	}{
		"an optional value that the user gave is added": {"Send a parcel of 2 kg to Oslo", nil, script{first: oslo, listed: with(`"weight":2`)}, with(`"weight":2`)},
		"so is a flag that the user named":              {"Send an insured parcel to Oslo", nil, script{first: oslo, listed: with(`"insured":true`)}, with(`"insured":true`)},
		"unless another reply has read it as a refusal": {
			"Send a parcel to Oslo, not insured", nil, script{first: oslo, plain: with(`"insured":false`), listed: with(`"insured":true`)}, "",
		},
		"so is a member of an object": {
			"Send a parcel to Oslo, 20 by 30", nil,
			script{first: with(`"box":{"width":20}`), listed: with(`"box":{"height":30}`)},
			`send_parcel {"box":{"height":30,"width":20},"city":"Oslo"}`,
		},
		"an invented one is not": {
			"Send a parcel to Oslo", nil, script{first: oslo, listed: with(`"weight":5,"insured":true`)}, "",
		},
		"nor a value that another argument has": {"Send a parcel to Oslo", nil, script{first: oslo, listed: with(`"label":"Oslo"`)}, ""},
		"nor one that the schema refuses":       {"Send a parcel to Oslo, room 45", nil, script{first: oslo, listed: with(`"weight":45`)}, ""},
		"calls in another order keep their values": {
			"Send 2 kg to Oslo and 3 kg to Bergen", nil,
			script{first: oslo + " & " + bergen, listed: `send_parcel {"city":"Bergen","weight":3} & ` + with(`"weight":2`)},
			with(`"weight":2`) + ` & send_parcel {"city":"Bergen","weight":3}`,
		},
		"a slip in copying is mended": {
			"Send a parcel to Tromsø", nil, script{first: `send_parcel {"city":"Tromsö"}`, plain: `send_parcel {"city":"Tromsø"}`, listed: `send_parcel {"city":"Tromsø"}`}, `send_parcel {"city":"Tromsø"}`,
		},
		"an inferred code is no slip": {"Send a parcel to Norway", nil, script{first: `send_parcel {"city":"NO"}`, listed: `send_parcel {"city":"Norway"}`}, ""},
		"the description's example is followed": {
			"Find a depot in Tulsa", nil, script{first: `find_depot {"town":"Tulsa"}`, single: `{"town":"Tulsa, OK"}`}, `find_depot {"town":"Tulsa, OK"}`,
		},
		"a number that was converted stays": {"Send 3 lb to Oslo", nil, script{first: with(`"weight":1.36`), listed: with(`"weight":3`)}, ""},
		"a value of one call is not added to another": {
			"Send 2 kg to Oslo, and a parcel to Bergen", nil,
			script{first: with(`"weight":2`) + ` & send_parcel {"city":"Bergen"}`, listed: with(`"weight":2`) + ` & send_parcel {"city":"Bergen","weight":2}`}, "",
		},
		"a value from a result is not outvoted": {
			"I waited 14 days, where is it?",
			[]transcript.Entry{{Text: "Hi"}, result},
			script{`get_order {"order":4711}`, `get_order {"order":9}`, `get_order {"order":9}`, ""},
			"",
		},
		"nor one in another notation": {"Send 1,5 kg to Oslo, gate 5", nil, script{first: with(`"weight":1.5`), plain: oslo, listed: oslo}, ""},
		"two replies outvote a guess": {"Send a parcel to Oslo", nil, script{first: with(`"speed":"express"`), plain: oslo, listed: oslo}, oslo},
		"but not what the user said":  {"Send an express parcel to Oslo", nil, script{first: with(`"speed":"express"`), plain: oslo, listed: oslo}, ""},
		"a call that was missed is added": {
			"Send parcels to Oslo and Bergen", nil, script{first: oslo, plain: oslo + ` & send_parcel {"city":"Bergen"}`}, oslo + ` & send_parcel {"city":"Bergen"}`,
		},
		"a call that both others leave out is dropped": {"Send a parcel to Oslo", nil, script{oslo + " & " + bergen, oslo, oslo, ""}, oslo},
		"two calls never become the same":              {"Send a parcel to Oslo", nil, script{oslo + " & " + bergen, oslo + " & " + oslo, oslo + " & " + oslo, ""}, ""},
		"another town is no code":                      {"Find a depot in Tulsa", nil, script{first: `find_depot {"town":"Tulsa"}`, single: `{"town":"Reno, NV"}`}, ""},
		"a call is never doubled":                      {"Send a parcel to Oslo", nil, script{first: oslo, plain: oslo + " & " + oslo}, ""},
		"nor is an invented one added":                 {"Send a parcel to Oslo", nil, script{first: oslo, plain: oslo + ` & send_parcel {"city":"Rome"}`}, ""},
		"nor one to another tool":                      {"Send order 7 to Oslo", nil, script{first: oslo, plain: oslo + ` & get_order {"order":7}`}, ""},
		"a tool that does not fit is left":             {"Is it raining in Oslo?", nil, script{first: oslo, plain: sorry}, sorry},
		"one that the user named is not":               {"Send a parcel to Oslo", nil, script{first: oslo, plain: sorry, listed: sorry}, ""},
		"nor one that fits by its description":         {"Is tea in stock?", nil, script{first: `lookup {"what":"tea"}`, plain: sorry}, ""},
		"a thank-you brings no call":                   {"Thanks", []transcript.Entry{{Text: "Hi"}, {Reply: replyOf("It is sent.")}}, script{first: oslo, plain: "Welcome."}, "Welcome."},
		"a yes to a question does":                     {"Yes, do", []transcript.Entry{{Text: "Hi"}, {Reply: replyOf("To Oslo?")}}, script{first: oslo, plain: "It is sent."}, ""},
		"a call is not added for a result's words":     {"Where is order 7, or 8?", []transcript.Entry{{Text: "Hi"}, result}, script{first: `get_order {"order":7}`, listed: `get_order {"order":7} & get_order {"order":4711}`}, ""},
		"a call written as text is no answer":          {"Is it raining in Oslo?", nil, script{first: oslo, plain: "<tool_call>"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			reply, asked := c.run(promptFor(t, c.message, c.earlier...))
			if c.want == "" {
				c.want = c.first
			}
			assert.Equal(t, c.want, writtenOf(reply))
			require.NotNil(t, reply.Check)
			assert.Equal(t, c.want != c.first, reply.Check.Changed)
			assert.Equal(t, replyOf(c.first).Calls, reply.Check.First)
			assert.Len(t, reply.Check.Requests, len(asked))
			assert.EqualValues(t, 10*(1+len(asked)), reply.Usage.InputTokens)
		})
	}
}

func TestAWriteChangesOnlyIfBothOtherRepliesAgreeWithTheUser(t *testing.T) {
	const oslo, bergen = `send_parcel {"city":"Oslo"}`, `send_parcel {"city":"Bergen"}`
	with := func(members string) string { return `send_parcel {"city":"Oslo",` + members + `}` }
	all := func(first, others string) script { return script{first, others, others, ""} }
	for _, c := range []struct {
		message string
		script
		want string // "" is the first reply
	}{
		{"Send an insured parcel to Oslo", all(oslo, with(`"insured":true`)), with(`"insured":true`)},
		{"Send 2 kg to Oslo", all(with(`"weight":20`), with(`"weight":2`)), with(`"weight":2`)},
		{"Send a parcel to Oslo, not insured", script{first: oslo, listed: with(`"insured":true`)}, ""},
		{"Send half of the 8 kg to Oslo", script{first: with(`"weight":4`), listed: with(`"weight":8`)}, ""},
		{"Send 2 kg to Oslo", script{first: oslo, plain: "Sure.", listed: with(`"weight":2`)}, ""},
		{"Send half of it to Oslo", all(with(`"weight":4`), oslo), ""},
		{"Send half of it to Oslo", all(with(`"weight":4`), with(`"weight":9`)), ""},
		{"Send a parcel to Oslo, and none to Bergen", all(oslo, oslo+" & "+bergen), ""},
		{"Send parcels to Oslo and Bergen", all(oslo+" & "+bergen, oslo), ""},
		{"Find a depot in Tulsa", script{first: `find_depot {"town":"Tulsa"}`, single: `{"town":"Tulsa, OK"}`}, ""},
		{"Is it raining in Oslo?", script{first: oslo, plain: "I cannot tell."}, "I cannot tell."},
	} {
		prompt := promptFor(t, c.message)
		for i := range prompt.Tools {
			prompt.Tools[i].Effect = contracts.Write
		}
		reply, _ := c.run(prompt)
		assert.Equal(t, cmp.Or(c.want, c.first), writtenOf(reply), c.message)
	}
}

func TestACallWithABoundArgumentIsChecked(t *testing.T) {
	prompt := promptFor(t, "Send a parcel of 2 kg")
	for i, tool := range prompt.Tools {
		prompt.Tools[i].Schema = tool.Schema.Without([]string{"city"})
	}
	reply, asked := script{first: `send_parcel {}`, listed: `send_parcel {"weight":2}`}.run(prompt)
	assert.Equal(t, `send_parcel {"weight":2}`, writtenOf(reply))
	assert.NotContains(t, asked[1].Entries[0].Text, "city")
}

func TestAnAgentThatCallsOneToolAtATimeGetsNoSecondCall(t *testing.T) {
	prompt := promptFor(t, "Where are the orders 7 and 8?")
	s := script{first: `get_order {"order":7}`, listed: `get_order {"order":8} & get_order {"order":7}`}
	for _, prompt.Serial = range []bool{false, true} {
		reply, _ := s.run(prompt)
		assert.Equal(t, prompt.Serial, len(reply.Calls) == 1)
	}
}

func TestWhatIsNotChecked(t *testing.T) {
	const doubtful = `send_parcel {"city":"Rome"}`
	for name, c := range map[string]struct {
		first  string
		change func(*model.Prompt, *api.ModelReply)
	}{
		"a call that leaves no doubt": {first: `get_order {"order":7}`},
		"an answer":                   {first: "Soon."},
		"an invalid call":             {first: doubtful + ` & get_order {}`},
		"a question to the user":      {first: `ask_user {"question":"Which?"}`},
		"too many calls":              {first: strings.Repeat(doubtful+" & ", 16) + doubtful},
		"with the setting off":        {doubtful, func(p *model.Prompt, _ *api.ModelReply) { p.Settings.CheckCalls = false }},
		"a forced call":               {doubtful, func(p *model.Prompt, _ *api.ModelReply) { p.Choice.Mode = api.ToolsRequired }},
		"a reply to a note":           {doubtful, func(p *model.Prompt, _ *api.ModelReply) { p.Entries[0].Text = "[Callyard] Again." }},
		"a reply to a result":         {doubtful, func(p *model.Prompt, _ *api.ModelReply) { p.Entries[0].Reply = replyOf(doubtful) }},
		"a reply to a file":           {doubtful, func(p *model.Prompt, _ *api.ModelReply) { p.Entries[0].Files = []contracts.File{{}} }},
		"a reply to a long message":   {doubtful, func(p *model.Prompt, _ *api.ModelReply) { p.Entries[0].Text = strings.Repeat("a ", 5000) }},
		"a model that has reasoned":   {doubtful, func(_ *model.Prompt, r *api.ModelReply) { r.Opaque = []byte(`{"reasoning":"Hm."}`) }},
		"a reply that was cut off":    {doubtful, func(_ *model.Prompt, r *api.ModelReply) { r.FinishReason = "length" }},
	} {
		prompt, first := promptFor(t, "Where is order 7?"), replyOf(c.first)
		if c.change != nil {
			c.change(&prompt, first)
		}
		assert.Same(t, first, recheck.Calls(prompt, first, nil), name)
	}
}

func TestTheOtherPromptsKeepTheAgentsInstructionsAndADateThatWasUsed(t *testing.T) {
	prompt := promptFor(t, "Send it to Oslo tomorrow")
	_, asked := script{first: `send_parcel {"city":"Oslo"}`}.run(prompt)
	assert.Equal(t, "Ship things.", asked[0].System())
	assert.Equal(t, "Send it to Oslo tomorrow", prompt.Entries[0].Text, "the first prompt is not touched")
	assert.Contains(t, asked[1].Entries[0].Text, "- city: \n- box.height: \n")
	for i, begins := range []string{`{"properties":{"box":`, `{"type":"object","properties":{"city":`} {
		offered, _ := asked[i].Offer()
		assert.Equal(t, i == 0, len(offered) > 1, "only the plain request offers tools that were not called")
		at := slices.IndexFunc(offered, func(tool model.OfferedTool) bool { return tool.Name == "send_parcel" })
		assert.Equal(t, begins, string(offered[at].Parameters[:len(begins)]))
	}

	_, asked = script{first: `find_depot {"town":"Tulsa"}`}.run(prompt)
	assert.Empty(t, asked[2].Tools)
	assert.JSONEq(t, `{"type":"json_schema","json_schema":{"name":"answer","schema":{"type":"object","required":["town"],"properties":{"town":{"type":"string"}}}}}`,
		string(asked[2].Settings.Extra["response_format"]))

	_, asked = script{first: `send_parcel {"city":"Oslo","day":"2026-03-03"}`}.run(prompt)
	for _, again := range asked {
		assert.Contains(t, again.System(), prompt.Now)
	}
}

func TestTheFirstCallsStandIfTheModelFails(t *testing.T) {
	first := replyOf(`send_parcel { "city": "Oslo" }`)
	reply := recheck.Calls(promptFor(t, "To Oslo"), first, func(model.Prompt) (*api.ModelReply, *model.Failure) {
		return nil, model.Failf(contracts.ModelUnavailable, "is down")
	})
	assert.Equal(t, first.Calls, reply.Calls)
	assert.Equal(t, []api.CheckRequest{{Kind: "plain", Error: "is down"}}, reply.Check.Requests, "it is asked only once")
}
