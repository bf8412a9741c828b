package cli

import (
	"fmt"

	"callyard.dev/callyard/contracts"
)

type permissionsCommand struct {
	Tools []string `arg:"" name:"tool" help:"The tools that the worker serves."`
}

func (permissionsCommand) Help() string {
	return "The output is the value of permissions in a user's entry of the NATS server's file. It needs no orchestrator."
}

func (p *permissionsCommand) Run() error {
	type rule struct {
		Allow []string `json:"allow"`
	}
	var publish, subscribe rule
	for _, tool := range p.Tools {
		if !contracts.ValidToolName(tool) {
			return fmt.Errorf("%q is not a tool's name; NATS cannot grant part of one, so name each tool", tool)
		}
		for _, verb := range []contracts.Verb{contracts.VerbRegister, contracts.VerbStart, contracts.VerbRenew, contracts.VerbChunk, contracts.VerbFinish} {
			publish.Allow = append(publish.Allow, verb.Subject(tool))
		}
		publish.Allow = append(publish.Allow, contracts.PullSubject(tool), "$JS.ACK."+contracts.Stream+"."+contracts.Token(tool)+".>")
		subscribe.Allow = append(subscribe.Allow, contracts.InboxPrefix(tool)+"*")
	}
	return printJSON(map[string]rule{"publish": publish, "subscribe": subscribe})
}
