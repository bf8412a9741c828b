package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/conformance"
	"callyard.dev/callyard/internal/text"
)

type conformanceCommand struct {
	Command []string `arg:"" help:"The command that starts the worker, after --."`

	Case            []string      `placeholder:"NAME" help:"Run only these cases. May be repeated."`
	WebSocket       bool          `name:"websocket" help:"Give the worker a ws:// URL."`
	WidePermissions bool          `help:"Also grant the two subjects that some NATS libraries need."`
	Parallel        int           `placeholder:"N" default:"4" help:"How many copies of the worker run at once (${default})."`
	Timeout         time.Duration `placeholder:"DURATION" default:"15s" help:"How long to wait for each step of the worker (${default})."`
}

func (conformanceCommand) Help() string {
	return "The worker serves the tool that docs/conformance.md describes. NATS is started for it, by the orchestrator program.\n\n" +
		"  callyard conformance -- python worker.py\n  callyard conformance --websocket --case restart,drain -- node worker.js"
}

func (c *conformanceCommand) Run(ctx context.Context, g *globals) error {
	cases, err := conformance.Pick(c.Case)
	if err != nil {
		return err
	}
	options, err := c.options()
	if err != nil {
		return err
	}
	var results []conformance.Result
	failed, skipped := 0, 0
	err = conformance.Run(ctx, options, cases, func(result conformance.Result) {
		if results = append(results, result); !result.Passed {
			failed++
		} else if result.Skipped {
			skipped++
		}
		if !g.JSON {
			printCase(result)
		}
	})
	if err != nil {
		return err
	}
	switch {
	case g.JSON:
		slices.SortFunc(results, func(a, b conformance.Result) int { return strings.Compare(a.Name, b.Name) })
		err = printJSON(results)
	case failed == 0 && skipped > 0:
		say(os.Stdout, "%s passed, and %d skipped.", count(len(results)-skipped, "case"), skipped)
	case failed == 0:
		say(os.Stdout, "%s passed.", count(len(results), "case"))
	}
	if failed > 0 {
		return fmt.Errorf("%d of %s failed", failed, count(len(results), "case"))
	}
	return err
}

func (c *conformanceCommand) options() (conformance.Options, error) {
	options := conformance.Options{Command: c.Command, WebSocket: c.WebSocket, Parallel: c.Parallel, Timeout: c.Timeout}
	if c.Parallel < 1 || c.Timeout <= 0 {
		return options, errors.New("--parallel and --timeout must be positive")
	}
	rules, err := permissionsFor([]string{conformance.Tool})
	if err != nil {
		return options, err
	}
	options.Publish, options.Subscribe = rules["publish"].Allow, rules["subscribe"].Allow
	if c.WidePermissions {
		options.Publish = append(options.Publish, "$JS.API.CONSUMER.INFO."+contracts.Stream+"."+contracts.Token(conformance.Tool))
		options.Subscribe = append(options.Subscribe, contracts.InboxPrefix(conformance.Tool)+">")
	}
	options.Orchestrator, err = findOrchestrator()
	return options, err
}

// findOrchestrator prefers the one beside this program, which is of the same release.
func findOrchestrator() (string, error) {
	self, _ := os.Executable()
	for _, name := range []string{filepath.Join(filepath.Dir(self), "orchestrator"), "orchestrator"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("the program orchestrator runs NATS for the suite, and is neither beside callyard nor on PATH")
}

func printCase(result conformance.Result) {
	verdict := "ok"
	if !result.Passed {
		verdict = "FAIL"
	} else if result.Skipped {
		verdict = "skip"
	}
	say(os.Stdout, "%-4s  %-17s  Expected: %s. Happened: %s.", verdict, result.Name, result.Expected, text.Line(result.Happened))
	for line := range strings.Lines(result.Output) {
		say(os.Stdout, "      | %s", strings.TrimRight(line, "\r\n"))
	}
}
