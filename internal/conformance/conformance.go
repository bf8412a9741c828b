// Package conformance drives a worker through the hard cases of the protocol. It plays the orchestrator, on real NATS servers.
package conformance

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// Tool is what a worker under test serves. Its name must be escaped in subjects.
const Tool = "conformance.tool/ü"

// LogVariable names the file to which the handler appends the id of each call that it begins.
const LogVariable = "CALLYARD_CONFORMANCE_LOG"

// Options say what is tested, and how.
type Options struct {
	// Command starts the worker. Orchestrator is the path of the program that has a NATS server in it.
	Command      []string
	Orchestrator string
	// Publish and Subscribe are the worker's permissions.
	Publish, Subscribe []string
	WebSocket          bool
	// Parallel is how many workers run at once, each with a NATS server of its own.
	Parallel int
	// Timeout bounds each wait for which the protocol names no time.
	Timeout time.Duration
}

// Case is one situation, and what the protocol demands in it.
type Case struct {
	Name     string `json:"case"`
	Expected string `json:"expected"`
	// run returns what happened, or ends with [rig.failf].
	run func(*rig) string
}

// Result is how a case went.
type Result struct {
	Case
	Passed   bool   `json:"passed"`
	Happened string `json:"happened"`
	// Skipped says of a case that passed that it is about a feature which the worker does not have.
	Skipped bool `json:"skipped,omitempty"`
	// Output is the end of what the worker printed during a case that failed.
	Output string `json:"output,omitempty"`
}

// Pick returns the named cases, or all if none is named.
func Pick(names []string) ([]Case, error) {
	var known []string
	var picked []Case
	for _, c := range cases {
		if known = append(known, c.Name); len(names) == 0 || slices.Contains(names, c.Name) {
			picked = append(picked, c)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no case %q; the cases are %s", name, strings.Join(known, ", "))
		}
	}
	return picked, nil
}

// Run reports each result as it comes, one at a time. An error means that cases could not be run at all.
// Whatever it has started has ended when it returns.
func Run(ctx context.Context, options Options, picked []Case, report func(Result)) error {
	queue, results := make(chan Case, len(picked)), make(chan Result)
	for _, c := range picked {
		queue <- c
	}
	close(queue)
	running, ctx := errgroup.WithContext(ctx)
	for range min(options.Parallel, len(picked)) {
		running.Go(func() error { return runQueue(ctx, options, queue, results) })
	}
	var err error
	go func() {
		err = running.Wait()
		close(results)
	}()
	for result := range results {
		report(result)
	}
	return err
}

// runQueue keeps one worker for case after case. After a failure it starts a new one, so that one fault fails one case.
func runQueue(ctx context.Context, options Options, queue <-chan Case, results chan<- Result) error {
	var r *rig
	defer func() { r.close() }()
	for c := range queue {
		if r == nil {
			r = &rig{ctx: ctx, Options: options}
			if err := r.open(); err != nil {
				return err
			}
		}
		result := r.try(c)
		if ctx.Err() != nil {
			return errInterrupted
		}
		results <- result
		if !result.Passed || r.worker.hasExited() {
			r.close()
			r = nil
		}
	}
	return nil
}
