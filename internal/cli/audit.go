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
)

type auditCommand struct {
	List   auditList   `cmd:"" default:"withargs" help:"Print who asked for, allowed and did what, as JSON Lines (default)."`
	Verify auditVerify `cmd:"" help:"Check that no event has been altered."`
}

type auditList struct {
	Since  timeFlag `placeholder:"TIME" help:"From this time: 2026-03-01, 2026-03-01T09:00:00Z, or 24h for that long ago."`
	Until  timeFlag `placeholder:"TIME" help:"Before this time."`
	Task   string   `help:"Only this task, or with the word definitions only the changes of agents, policies, totals and playbooks, and the pauses."`
	Tool   string   `help:"Only calls to this tool."`
	Agent  string   `help:"Only this agent's tasks."`
	Person string   `help:"Only what this person sent, decided, edited, cancelled, erased, applied, paused or resumed."`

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
		Since: a.Since.at, Until: a.Until.at, Task: a.Task, Tool: a.Tool, Agent: a.Agent, Person: a.Person,
	}))
}

type auditVerify struct {
	Task string `arg:"" optional:"" help:"Only this task."`

	tenantFlag `embed:""`
}

func (auditVerify) Help() string {
	return "With --json it prints each task's last hash. Keep those elsewhere: whoever can write to the database can also rewrite a chain."
}

func (a *auditVerify) Run(ctx context.Context, g *globals) error {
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
	case chain.AlteredFile != "":
		say(os.Stdout, "%s: the file %s of event %d was altered or is missing", chain.Task, chain.AlteredFile, chain.AlteredAt)
	case chain.AlteredAt != 0:
		say(os.Stdout, "%s: event %d was altered or is missing", chain.Task, chain.AlteredAt)
	}
}
