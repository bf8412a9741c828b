package toolfile

import (
	"encoding/json"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
)

// callback is [contracts.Callback] as a file has it.
type callback struct {
	Expires    configfile.Duration `json:"expires" doc:"How long an accepted call waits for its outcome. The default is 24h."`
	Background bool                `json:"background" doc:"The conversation goes on meanwhile."`
	Key        string              `json:"key" doc:"CEL over response and args: what a webhook trigger knows the call by."`
	Poll       *struct {
		Call      string              `json:"call" doc:"A read tool."`
		Args      json.RawMessage     `json:"args" doc:"Templates over response, args and call."`
		Every     configfile.Duration `json:"every" doc:"The default is 30s."`
		Succeeded string              `json:"succeeded" doc:"CEL over result and args."`
		Failed    string              `json:"failed" doc:"CEL over result and args."`
	} `json:"poll"`
}

func (c *callback) onTheWire() *contracts.Callback {
	if c == nil {
		return nil
	}
	wire := &contracts.Callback{Expires: millis(c.Expires), Background: c.Background, Key: c.Key}
	if p := c.Poll; p != nil {
		wire.Poll = &contracts.Poll{Call: p.Call, Args: p.Args, Every: millis(p.Every), Succeeded: p.Succeeded, Failed: p.Failed}
	}
	return wire
}

func millis(d configfile.Duration) contracts.Millis { return contracts.ToMillis(time.Duration(d)) }
