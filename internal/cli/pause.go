package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

// pauseCommand reads no variables: CALLYARD_AGENT is set for other reasons, and would narrow the pause.
type pauseCommand struct {
	Tool   []string `env:"-" placeholder:"NAME" help:"Calls to these tools or playbooks: names or globs."`
	Agent  []string `env:"-" placeholder:"NAME" help:"Calls by these agents: names or globs. With --tool, a call must match both."`
	All    bool     `env:"-" help:"Every call."`
	Reason string   `env:"-" required:"" help:"Why, for the audit trail and for whoever finds a call waiting."`

	tenantFlag `embed:""`
}

func (pauseCommand) Help() string {
	return "Once this has returned, no matching call starts. Calls that are running finish, and the others wait.\n\n" +
		"  callyard pause --tool refund --reason \"The bank pays twice\"\n" +
		"  callyard pause --agent support --tool 'crm_*' --reason \"It overwrites addresses\"\n" +
		"  callyard pause --all --reason \"Incident\""
}

func (p *pauseCommand) Validate() error {
	if narrowed := len(p.Tool)+len(p.Agent) > 0; narrowed == p.All {
		return errors.New("say what to pause: either --tool, --agent or both, or else --all")
	}
	return nil
}

func (p *pauseCommand) Run(ctx context.Context, g *globals) error {
	paused, err := g.client().Pause(ctx, api.NewPause{Tools: p.Tool, Agents: p.Agent, Reason: p.Reason})
	if err != nil || g.JSON {
		return printFetched(paused, err)
	}
	say(os.Stdout, "paused %s\nTo go on: callyard resume %s", describePause(paused.Pause), paused.ID)
	for _, warning := range paused.Warnings {
		say(os.Stderr, "warning: %s", text.Line(warning))
	}
	return nil
}

func describePause(pause api.Pause) string {
	return "all " + text.Calls(pause.Tools, pause.Agents, pause.Tenant)
}

type pausesCommand struct {
	tenantFlag `embed:""`
}

func (pausesCommand) Run(ctx context.Context, g *globals) error {
	return printList(g, g.client().Pauses(ctx), 0, "ID\tHOLDS\tBY\tSINCE\tREASON", func(pause api.Pause) []any {
		return []any{pause.ID, describePause(pause), pause.By, pause.CreatedAt.Local().Format(time.DateTime), pause.Reason}
	})
}

type resumeCommand struct {
	Pause  string `arg:"" optional:"" help:"The pause's id."`
	All    bool   `env:"-" help:"End every pause."`
	Reason string `env:"-" help:"Why, for the audit trail."`

	tenantFlag `embed:""`
}

func (resumeCommand) Help() string {
	return "A call that another pause matches too goes on waiting.\n\n" +
		"  callyard resume pause_019b… --reason \"The bank has mended it\"\n  callyard resume --all"
}

func (r *resumeCommand) Validate() error {
	if named := r.Pause != ""; named == r.All {
		return errors.New("give either a pause's id, which `callyard pauses` lists, or --all")
	}
	return nil
}

func (r *resumeCommand) Run(ctx context.Context, g *globals) error {
	if r.All {
		return r.resumeAll(ctx, g)
	}
	pause, err := g.client().Resume(ctx, r.Pause, r.Reason)
	if err != nil || g.JSON {
		return printFetched(pause, err)
	}
	say(os.Stdout, "resumed %s", describePause(pause))
	return sayOtherPauses(ctx, g.client())
}

func (r *resumeCommand) resumeAll(ctx context.Context, g *globals) error {
	pauses, err := collect(g.client().Pauses(ctx), 0)
	if err != nil {
		return err
	}
	var refusals error
	for _, pause := range pauses {
		switch _, err := g.client().Resume(ctx, pause.ID, r.Reason); {
		case errors.Is(err, contracts.Forbidden): // a tenant ends its own, even if not those above it
			refusals = cmp.Or(refusals, err)
			continue
		case err != nil && !errors.Is(err, contracts.NotFound): // someone else may have been quicker
			return err
		}
		if !g.JSON {
			say(os.Stdout, "resumed %s", describePause(pause))
		}
	}
	if refusals != nil {
		return refusals
	}
	if g.JSON {
		return printJSON(pauses)
	} else if len(pauses) == 0 {
		say(os.Stdout, "nothing is paused")
	}
	return nil
}

func sayOtherPauses(ctx context.Context, c *client.Client) error {
	pauses, err := collect(c.Pauses(ctx), 0)
	for _, pause := range pauses {
		say(os.Stdout, "still paused by %s: %s", pause.ID, describePause(pause))
	}
	return err
}
