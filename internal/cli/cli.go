// Package cli is the callyard command.
package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/program"
	"callyard.dev/callyard/internal/text"
)

// Main runs the command with the process's arguments, and exits.
func Main() {
	var grammar struct {
		globals `embed:""`

		Init        initCommand        `cmd:"" help:"Write a starter project."`
		Run         runCommand         `cmd:"" help:"Give an agent a task, and follow it."`
		Send        sendCommand        `cmd:"" help:"Send a task another message, and follow it."`
		Call        callCommand        `cmd:"" help:"Run one call with no model."`
		Tasks       tasksCommand       `cmd:"" help:"List tasks, newest first."`
		Show        showCommand        `cmd:"" help:"Show a task and its steps."`
		Cancel      cancelCommand      `cmd:"" help:"Stop work on a task's latest message."`
		Requests    requestsCommand    `cmd:"" help:"List what waits for a person."`
		Approve     approveCommand     `cmd:"" help:"Let a call run."`
		Reject      rejectCommand      `cmd:"" help:"Refuse a call."`
		Answer      answerCommand      `cmd:"" help:"Answer a question, or hand a task back or close it."`
		Settle      settleCommand      `cmd:"" help:"Say what became of a call whose outcome is unknown."`
		Reminders   remindersCommand   `cmd:"" help:"List or cancel a task's reminders."`
		Apply       applyCommand       `cmd:"" help:"Store agents, policies and playbooks as new versions."`
		Versions    versionsCommand    `cmd:"" help:"List who applied which version."`
		Restore     restoreCommand     `cmd:"" help:"Put an earlier version in force again."`
		Remove      removeCommand      `cmd:"" help:"Take an applied agent, policy or playbook out of force."`
		Audit       auditCommand       `cmd:"" help:"Export or verify the audit trail."`
		Export      exportCommand      `cmd:"" help:"Print all that is stored of an end user's tasks, as JSON Lines."`
		Erase       eraseCommand       `cmd:"" help:"Remove the content of a task, or of an end user's tasks."`
		Permissions permissionsCommand `cmd:"" help:"Print the NATS permissions for a worker of some tools."`
		Tools       toolsCommand       `cmd:"" help:"List the tools, with their workers and backlog."`
		Lint        lintCommand        `cmd:"" help:"Find what makes models choose tools badly."`
		Eval        evalCommand        `cmd:"" help:"Measure an agent with a suite of conversations."`
	}
	program.Main("callyard", "Talks to a Callyard orchestrator.", &grammar, kong.Bind(&grammar.globals))
}

type globals struct {
	Server string `placeholder:"URL" default:"http://127.0.0.1:8080" help:"The orchestrator (${default})."`
	Key    string `placeholder:"KEY" help:"API key."`
	JSON   bool   `help:"Print JSON."`
}

func (g *globals) client() *client.Client {
	server := g.Server
	if !strings.Contains(server, "://") {
		server = "http://" + server
	}
	return &client.Client{Server: server, Key: g.Key, HTTP: &http.Client{Transport: hinting{}}}
}

// hinting adds the next step to a failure to connect.
type hinting struct{}

func (hinting) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		err = fmt.Errorf("%w\nStart one with `orchestrator dev`, or name yours with --server", err)
	}
	return response, err
}

// say prints a line. All output goes through it, so text from models and tools cannot drive the terminal.
func say(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(w, text.Block(fmt.Sprintf(format, args...)))
}

// printJSON stays valid JSON through say, whose escapes are JSON's own.
func printJSON(v any) error {
	var indented bytes.Buffer
	if err := json.Indent(&indented, jsonx.Must(v), "", "  "); err != nil {
		return err
	}
	say(os.Stdout, "%s", &indented)
	return nil
}

// collect gathers items, up to a limit if that is positive.
func collect[T any](items iter.Seq2[T, error], limit int) ([]T, error) {
	all := []T{}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		if all = append(all, item); len(all) == limit {
			break
		}
	}
	return all, nil
}

// printList prints items as a table, or as a JSON array.
func printList[T any](g *globals, items iter.Seq2[T, error], limit int, heading string, row func(T) []any) error {
	all, err := collect(items, limit)
	if err != nil {
		return err
	}
	if g.JSON {
		return printJSON(all)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	say(table, "%s", heading)
	for _, item := range all {
		var cells []string
		for _, cell := range row(item) {
			cells = append(cells, text.Line(fmt.Sprint(cell)))
		}
		say(table, "%s", strings.Join(cells, "\t"))
	}
	return table.Flush()
}
