package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/internal/policytest"
	"callyard.dev/callyard/internal/replay"
	"callyard.dev/callyard/internal/ruleset"
)

type policyCommand struct {
	Test    policyTest    `cmd:"" help:"Run files of cases against rules, with no server."`
	Explain policyExplain `cmd:"" help:"Show each rule, and why it does or does not match a call."`
	Replay  policyReplay  `cmd:"" help:"Judge the recorded calls by a draft, and report what would change."`
}

type policyTest struct {
	Files []string `arg:"" help:"Files of cases."`
}

func (policyTest) Help() string {
	return "It exits with 1 if a case fails. A file of cases looks like this:\n\n" +
		"  config: callyard.yaml\n  cases:\n    - {name: a large refund needs approval, tool: refund, args: {amount: 200}, expect: require_approval}"
}

func (p *policyTest) Run(g *globals) error {
	var report policytest.Report
	for _, name := range p.Files {
		file, err := policytest.Load(name)
		if err != nil {
			return err
		}
		warnOf(file.Warnings())
		file.Run(&report)
	}
	return errors.Join(printReport(g, report), report.Err())
}

type policyReplay struct {
	File     string   `arg:"" help:"The draft: the orchestrator's file, or one for apply."`
	Since    timeFlag `default:"720h" placeholder:"TIME" help:"From this time: 2026-03-01, or 720h for that long ago (${default})."`
	Until    timeFlag `placeholder:"TIME" help:"Before this time."`
	Examples int      `env:"-" default:"5" help:"How many calls to show of each kind of change; 0 for all (${default})."`

	tenantFlag `embed:""`
}

func (policyReplay) Help() string {
	return "It runs no call and changes nothing.\n\n  callyard policy replay draft.yaml --since 720h"
}

func (p *policyReplay) Run(ctx context.Context, g *globals) error {
	switch {
	case p.Examples < 0:
		return errors.New("--examples must be 0 or more")
	case p.Since.at.After(time.Now()):
		return errors.New("--since is in the future")
	case !p.Until.at.IsZero() && !p.Until.at.After(p.Since.at):
		return errors.New("--until must be later than --since")
	}
	draft, err := loadDraft(p.File)
	if err != nil {
		return err
	}
	inForce, err := ruleset.InForce(ctx, g.sharedClient())
	if err != nil {
		return err
	}
	rules, err := draft.Over(inForce).Compile()
	if err != nil {
		return err
	}
	played := replay.New(rules, p.Since.at, p.Examples)
	filter := client.CallFilter{Since: played.NeedsCallsSince(), Until: p.Until.at, Origins: rules.Policy.UsesOrigins()}
	for recorded, err := range g.client().RecordedCalls(ctx, filter) {
		if err != nil {
			return err
		}
		played.Add(recorded)
	}
	return printReport(g, played.Report())
}

func loadDraft(name string) (ruleset.Written, error) {
	draft, warnings, err := ruleset.Load(name)
	if warnOf(warnings); err == nil && draft.IsEmpty() {
		err = fmt.Errorf("%s has neither policies nor totals", name)
	}
	return draft, err
}

func warnOf(warnings []string) {
	for _, warning := range warnings {
		say(os.Stderr, "warning: %s", warning)
	}
}

func printReport(g *globals, report fmt.Stringer) error {
	if g.JSON {
		return printJSON(report)
	}
	say(os.Stdout, "%s", report)
	return nil
}
