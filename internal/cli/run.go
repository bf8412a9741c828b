package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// origin are the flags of the commands that start a task.
type origin struct {
	User     string `help:"The end user on whose behalf the task runs."`
	Context  string `placeholder:"JSON" help:"An object of facts that the backend vouches for."`
	TimeZone string `placeholder:"ZONE" help:"The user's time zone, such as Europe/Berlin."`
	DryRun   bool   `help:"Show the calls that are not read, and run none of them."`

	tenantFlag `embed:""`
}

func (o origin) parse() (api.Origin, error) {
	facts, err := jsonFlag("--context", o.Context)
	return api.Origin{User: o.User, Context: facts, TimeZone: o.TimeZone, DryRun: o.DryRun}, err
}

func jsonFlag(name, value string) (raw json.RawMessage, err error) {
	if value != "" {
		if raw, err = jsonx.Typed(value); err != nil {
			err = fmt.Errorf("%s: not valid JSON: %w", name, err)
		}
	}
	return raw, err
}

// message is what the user says, and how the model may answer.
type message struct {
	Input      string   `arg:"" optional:"" help:"What the user says. It may be left out if there is a file."`
	File       []string `env:"-" sep:"none" placeholder:"PATH" help:"Send this file too, such as an image or a PDF. It may be repeated."`
	ToolChoice []string `placeholder:"CHOICE" help:"auto, required, none or a tool's name; several, for one round each."`
}

func (m message) Validate() error {
	if m.Input == "" && len(m.File) == 0 {
		return errors.New(`expected "<input>" or --file`)
	}
	return nil
}

// compose also uploads the files.
func (m message) compose(ctx context.Context, c *client.Client) (api.NewMessage, error) {
	files, err := upload(ctx, c, m.File)
	composed := api.NewMessage{Input: m.Input, Files: files}
	for _, word := range m.ToolChoice {
		var choice api.ToolChoice
		if choice.UnmarshalJSON(jsonx.Must(word)) != nil {
			choice = api.ToolChoice{Mode: api.ToolsRequired, Tool: word}
		}
		composed.ToolChoice = append(composed.ToolChoice, choice)
	}
	return composed, err
}

type runCommand struct {
	message     `embed:""`
	Agent       string `help:"The agent. It may be left out if there is only one."`
	origin      `embed:""`
	followFlags `embed:""`
}

func (runCommand) Help() string {
	return "On a terminal, approvals are asked in place. Elsewhere the command waits until someone decides.\n\n" +
		`  callyard run "Do you have the Trail Runner in size 42?"` + "\n" +
		`  callyard run "The sole has come off." --file shoe.jpg`
}

func (r *runCommand) Run(ctx context.Context, g *globals) error {
	origin, err := r.parse()
	if err != nil {
		return err
	}
	if r.Agent == "" {
		if r.Agent, err = onlyAgent(ctx, g.client()); err != nil {
			return err
		}
	}
	message, err := r.compose(ctx, g.client())
	if err != nil {
		return err
	}
	task, err := g.client().Submit(ctx, api.NewTask{Agent: r.Agent, NewMessage: message, Origin: origin})
	if err != nil {
		return err
	}
	return r.follow(ctx, g, os.Stdout, task, 0)
}

func onlyAgent(ctx context.Context, c *client.Client) (string, error) {
	agents, err := collect(c.Agents(ctx), 0)
	switch {
	case err != nil:
		return "", err
	case len(agents) == 0:
		return "", errors.New("there are no agents; add one to the orchestrator's file")
	case len(agents) == 1:
		return agents[0].Name, nil
	}
	var names []string
	for _, agent := range agents {
		names = append(names, agent.Name)
	}
	return "", fmt.Errorf("choose one of %q with --agent", names)
}

type sendCommand struct {
	Task        string `arg:"" help:"The task's id."`
	message     `embed:""`
	followFlags `embed:""`
}

func (s *sendCommand) Run(ctx context.Context, g *globals) error {
	before, err := g.client().Task(ctx, s.Task)
	if err != nil {
		return err
	}
	g.tenant = before.Tenant // a file must be its task's tenant's
	message, err := s.compose(ctx, g.client())
	if err != nil {
		return err
	}
	task, err := g.client().Send(ctx, s.Task, message)
	if err != nil {
		return err
	}
	return s.follow(ctx, g, os.Stdout, task, before.LastEvent)
}

type callCommand struct {
	Tool        string   `arg:"" help:"The tool's name."`
	Arguments   string   `arg:"" optional:"" help:"The arguments, as a JSON object."`
	File        []string `env:"-" sep:"none" placeholder:"NAME=PATH" help:"Give a file as the argument NAME, or with NAME[] as an item of that list."`
	origin      `embed:""`
	followFlags `embed:""`
}

func (callCommand) Help() string {
	return "The result goes to standard output, and the steps to standard error.\n\n" +
		`  callyard call delivery_time '{"postcode": "10115"}'` + "\n" +
		`  callyard call inspect '{"order": 4711}' --file photo=shoe.jpg`
}

func (c *callCommand) Run(ctx context.Context, g *globals) error {
	origin, originErr := c.parse()
	arguments, argumentsErr := jsonFlag("the arguments", c.Arguments)
	if err := errors.Join(originErr, argumentsErr); err != nil {
		return err
	}
	arguments, err := withFiles(ctx, g.client(), arguments, c.File)
	if err != nil {
		return err
	}
	task, err := g.client().Call(ctx, api.NewCall{Tool: c.Tool, Arguments: arguments, Origin: origin})
	if err != nil {
		return err
	}
	return c.follow(ctx, g, os.Stderr, task, 0)
}
