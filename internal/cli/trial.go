package cli

import (
	"context"
	"errors"
	"os"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/text"
)

func (a *applyCommand) try(ctx context.Context, g *globals, content string) error {
	in := api.NewTrial{Name: a.File, Content: content, Variables: variablesFor(content)}
	if _, err := configfile.Load(a.Try, &in.Given); err != nil {
		return err
	}
	trial, err := g.client().TryPlaybook(ctx, in)
	if err != nil {
		return err
	}
	if g.JSON {
		err = printJSON(trial)
	} else {
		printTrial(trial)
	}
	say(os.Stderr, "This was a dry run: no tool has run, and nothing is stored.")
	if err == nil && trial.Status != api.Completed {
		return errors.New(text.Block(trial.Reason))
	}
	return err
}

func printTrial(trial api.Trial) {
	for _, c := range trial.Calls {
		say(os.Stdout, "%s", text.Line(c.Step+": "+c.Tool+" "+string(c.Arguments)))
		if c.Verdict != "" {
			printIndented("policy: " + c.Verdict)
		}
		switch {
		case c.Error != "":
			printIndented("fails: " + c.Error)
		case c.Assumed:
			printIndented("no result is given, so it is " + string(c.Result))
		case c.Result != nil:
			printIndented("result: " + string(c.Result))
		}
	}
	if trial.Output != nil {
		say(os.Stdout, "output: %s", text.Line(string(trial.Output)))
	}
}
