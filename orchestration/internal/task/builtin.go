package task

import (
	"encoding/json"
	"errors"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

// builtIn is a tool that runs inside the transaction which admits its call.
// A *contracts.Error from run is the call's result.
type builtIn struct {
	schema.Tool
	run func(c *change, arguments json.RawMessage) (api.Value, error)
}

var builtIns = map[string]builtIn{
	transcript.ReadResult: {mustTool(contracts.Tool{
		Name:        transcript.ReadResult,
		Description: "Read on in a result of which you were shown only an excerpt.",
		Effect:      contracts.Read,
		Parameters: json.RawMessage(`{"type":"object","properties":{` +
			`"call":{"type":"string","description":"The call id that the excerpt names."},` +
			`"offset":{"type":"integer","minimum":0,"maximum":1000000000,"description":"The byte to start at."}},` +
			`"required":["call","offset"],"additionalProperties":false}`),
	}), readResult},
}

func mustTool(def contracts.Tool) schema.Tool {
	tool, err := schema.NewTool(def)
	if err != nil {
		panic(err)
	}
	return tool
}

// runBuiltIn takes the steps that a worker would.
func (c *change) runBuiltIn(subject *call.Call, tool builtIn) (err error) {
	claim := contracts.Claim{Call: subject.ID, Attempt: subject.NextAttempt(), Token: "built-in"}
	if *subject, err = c.apply(*subject, call.Start{Claim: claim, Worker: "orchestrator"}); err != nil {
		return err
	}
	result, err := tool.run(c, subject.Arguments)
	finish := call.Finish{Claim: claim, Outcome: contracts.Succeeded, Result: result}
	if errors.As(err, &finish.Error) {
		finish.Outcome = contracts.Failed
	} else if err != nil {
		return err
	}
	*subject, err = c.apply(*subject, finish)
	return err
}

func readResult(c *change, arguments json.RawMessage) (api.Value, error) {
	var at struct {
		Call   string `json:"call"`
		Offset int    `json:"offset"`
	}
	if err := json.Unmarshal(arguments, &at); err != nil {
		return nil, contracts.Errorf(contracts.InvalidArguments, "%v", err)
	}
	result, err := c.Result(c.Context(), c.Task.ID, at.Call)
	if err != nil {
		return nil, err
	}
	whole := api.Text(result)
	start := len(text.Head(whole, at.Offset))
	return jsonx.Must(transcript.Excerpt(at.Call, text.Head(whole[start:], excerptBytes), start, len(whole))), nil
}
