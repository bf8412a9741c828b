// Package cli is the callyard command.
package cli

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/alecthomas/kong"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/internal/program"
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
		Download    downloadCommand    `cmd:"" help:"Save a file of a message or a result."`
		Cancel      cancelCommand      `cmd:"" help:"Stop work on a task's latest message, or on many tasks."`
		Undo        undoCommand        `cmd:"" help:"Take back what a task has done."`
		Pause       pauseCommand       `cmd:"" help:"Keep the calls of some tools or agents from starting."`
		Pauses      pausesCommand      `cmd:"" help:"List the pauses that hold."`
		Resume      resumeCommand      `cmd:"" help:"End a pause, so that its calls go on."`
		Requests    requestsCommand    `cmd:"" help:"List what waits for a person."`
		Approve     approveCommand     `cmd:"" help:"Let a call run."`
		Reject      rejectCommand      `cmd:"" help:"Refuse a call."`
		Answer      answerCommand      `cmd:"" help:"Answer a question, or hand a task back or close it."`
		Settle      settleCommand      `cmd:"" help:"Say what became of a call whose outcome is unknown."`
		Reminders   remindersCommand   `cmd:"" help:"List or cancel a task's reminders."`
		Apply       applyCommand       `cmd:"" help:"Store agents, policies, totals, playbooks and triggers as new versions."`
		Versions    versionsCommand    `cmd:"" help:"List who applied which version."`
		Restore     restoreCommand     `cmd:"" help:"Put an earlier version in force again."`
		Remove      removeCommand      `cmd:"" help:"Take an applied agent, policy, total, playbook or trigger out of force."`
		Triggers    triggersCommand    `cmd:"" help:"List the schedules and webhooks that start tasks, or fire one."`
		Policy      policyCommand      `cmd:"" help:"Test, explain or replay the rules."`
		Connections connectionsCommand `cmd:"" help:"List, store or revoke users' own tokens for outside services."`
		Audit       auditCommand       `cmd:"" help:"Export or verify the audit trail."`
		Keys        keysCommand        `cmd:"" help:"List, create, expire or revoke API keys."`
		UserToken   userTokenCommand   `cmd:"" help:"Mint a short-lived token for one end user's browser."`
		UserTokens  userTokensCommand  `cmd:"" help:"List or revoke end users' tokens."`
		Totals      totalsCommand      `cmd:"" help:"Show where the totals of policy stand."`
		Locks       locksCommand       `cmd:"" help:"List which call has each lock, and how many wait."`
		Overview    overviewCommand    `cmd:"" help:"Show the tasks, waits, errors, approval times and cost of a period."`
		Usage       usageCommand       `cmd:"" help:"Show the tokens that models have used, and their cost."`
		Export      exportCommand      `cmd:"" help:"Print all that is stored of an end user's tasks, as JSON Lines."`
		Erase       eraseCommand       `cmd:"" help:"Remove the content of a task, or of an end user's tasks."`
		Permissions permissionsCommand `cmd:"" help:"Print the NATS permissions for a worker of some tools."`
		Conformance conformanceCommand `cmd:"" help:"Check that a worker in any language keeps to the protocol."`
		Tools       toolsCommand       `cmd:"" help:"List the tools, look into one, or retire it."`
		Lint        lintCommand        `cmd:"" help:"Find what makes models choose tools badly, and names that match nothing."`
		Eval        evalCommand        `cmd:"" help:"Measure an agent with a suite of conversations."`
		Evals       evalsCommand       `cmd:"" help:"List, show, compare or delete the stored runs of evaluations."`
	}
	program.Main("callyard", "Talks to a Callyard orchestrator.", &grammar, kong.Bind(&grammar.globals))
}

type globals struct {
	Server string `placeholder:"URL" default:"http://127.0.0.1:8080" help:"The orchestrator (${default})."`
	Key    string `placeholder:"KEY" help:"API key."`
	JSON   bool   `help:"Print JSON."`

	// tenant is set by a [tenantFlag].
	tenant string
}

func (g *globals) client() *client.Client {
	if g.tenant != "" {
		return g.sharedClient().ForTenant(g.tenant)
	}
	return g.sharedClient()
}

// sharedClient is for what all tenants share, such as the policy.
func (g *globals) sharedClient() *client.Client {
	server := g.Server
	if !strings.Contains(server, "://") {
		server = "http://" + server
	}
	return &client.Client{Server: server, Key: g.Key, HTTP: &http.Client{Transport: hintingTransport{}}}
}

// hintingTransport adds the next step to a failure to connect.
type hintingTransport struct{}

func (hintingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		err = fmt.Errorf("%w\nStart one with `orchestrator dev`, or name yours with --server", err)
	}
	return response, err
}
