package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/signed"
)

type auditCommand struct {
	List   auditList   `cmd:"" default:"withargs" help:"Print who asked for, allowed and did what, as JSON Lines (default)."`
	Verify auditVerify `cmd:"" help:"Check that no event has been altered."`
	Keygen auditKeygen `cmd:"" help:"Write a pair of keys for signing the trail."`
}

type auditList struct {
	Since  timeFlag `placeholder:"TIME" help:"From this time: 2026-03-01, 2026-03-01T09:00:00Z, or 24h for that long ago."`
	Until  timeFlag `placeholder:"TIME" help:"Before this time."`
	Task   string   `help:"Only this task, or with the word definitions only the changes of agents, policies, totals and playbooks, the pauses and the keys."`
	Tool   string   `help:"Only calls to this tool."`
	Agent  string   `help:"Only this agent's tasks."`
	Person string   `help:"Only what this person sent, decided, edited, cancelled, erased, applied, paused or resumed."`

	NewestFirst        bool `env:"-" help:"Begin with the newest event."`
	WithoutEvaluations bool `env:"-" help:"Leave out the tasks of evaluations."`

	tenantFlag `embed:""`
}

// timeFlag is a time on the command line. A date begins at local midnight.
type timeFlag struct{ at time.Time }

func (f *timeFlag) UnmarshalText(text []byte) (err error) {
	if ago, err := time.ParseDuration(string(text)); err == nil {
		f.at = time.Now().Add(-ago)
		return nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if f.at, err = time.ParseInLocation(layout, string(text), time.Local); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%q is not a time such as 2026-03-01, 2026-03-01T09:00:00Z or 24h", text)
}

func (a *auditList) Run(ctx context.Context, g *globals) error {
	return printLines(g.client().Audit(ctx, client.AuditFilter{
		Since: a.Since.at, Until: a.Until.at, Task: a.Task, Tool: a.Tool, Agent: a.Agent, Person: a.Person, NewestFirst: a.NewestFirst,
		WithoutEvaluations: a.WithoutEvaluations,
	}))
}

type auditVerify struct {
	Task       string   `arg:"" optional:"" help:"Only this task."`
	PublicKey  []string `sep:"none" placeholder:"FILE" help:"Check the signed checkpoints too, with the keys in this file. It can be given several times."`
	Checkpoint string   `env:"-" placeholder:"NUMBER:HASH" help:"A checkpoint that must still be there, from an earlier check or the orchestrator's log."`

	tenantFlag `embed:""`
}

func (a *auditVerify) Validate() error {
	switch {
	case a.Checkpoint != "" && len(a.PublicKey) == 0:
		return errors.New("--checkpoint needs --public-key")
	case (a.Task != "" || a.Tenant != nil) && len(a.PublicKey) > 0:
		return errors.New("--public-key checks all tasks together, since only that shows what has been left out; name no task and no tenant")
	}
	return nil
}

func (auditVerify) Help() string {
	return "Without --public-key this finds damage, but not a chain that was rewritten or deleted by someone who can write to the database.\n\n" +
		"  callyard audit verify --public-key audit.pub"
}

func (a *auditVerify) Run(ctx context.Context, g *globals) error {
	if len(a.PublicKey) > 0 {
		return a.verifySigned(ctx, g)
	}
	var tasks, altered int
	for chain, err := range g.client().Verify(ctx, a.Task) {
		if err != nil {
			return err
		}
		if tasks++; chain.AlteredAt != 0 {
			altered++
		}
		printChain(g, chain)
	}
	var definitionsErr error
	if a.Task == "" {
		definitionsErr = verifyDefinitions(ctx, g)
	}
	if altered > 0 {
		return fmt.Errorf("%d of %d tasks do not verify", altered, tasks)
	}
	if tasks == 1 {
		say(os.Stderr, "1 task verifies")
	} else {
		say(os.Stderr, "%d tasks verify", tasks)
	}
	return definitionsErr
}

// verifyDefinitions passes for a server of an earlier release, which has no such chain, and for a tenant, whose chain it is not.
func verifyDefinitions(ctx context.Context, g *globals) error {
	for chain, err := range g.client().Verify(ctx, api.DefinitionsChain) {
		if errors.Is(err, contracts.NotFound) || errors.Is(err, contracts.Forbidden) {
			return nil
		} else if err != nil {
			return err
		}
		if printChain(g, chain); chain.AlteredAt != 0 {
			return errors.New("the changes of definitions do not verify")
		}
	}
	return nil
}

func printChain(g *globals, chain api.Chain) {
	switch {
	case g.JSON:
		say(os.Stdout, "%s", jsonx.Must(chain))
	case chain.AlteredAt != 0:
		say(os.Stdout, "%s: %s", chain.Task, signed.Alteration(chain))
	}
}
