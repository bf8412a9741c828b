package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/schema"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/policy"
	"callyard.dev/callyard/orchestration/internal/record"
)

// lookEvery is how often a watcher reads the record when no notice comes.
const lookEvery = 2 * time.Second

// Await returns the task as soon as its status is not running, or when the wait is over.
func (s *Service) Await(ctx context.Context, id string, wait time.Duration) (api.Task, error) {
	deadline := time.Now().Add(wait)
	var changed <-chan struct{}
	if wait > 0 {
		var stop func()
		changed, stop = s.Notices.WatchUrgent(id)
		defer stop()
	}
	// A wait that is cut short, as by a shutdown, still answers.
	reading := context.WithoutCancel(ctx)
	for {
		task, err := s.Record.Task(reading, id)
		if err != nil {
			return api.Task{}, err
		}
		if task.Turn.Status != api.Running || !time.Now().Before(deadline) || ctx.Err() != nil {
			if task.Turn.OutputOf != "" {
				if task.Turn.Output, err = s.Record.Result(reading, id, task.Turn.OutputOf); err != nil {
					return api.Task{}, err
				}
			}
			return s.view(reading, task)
		}
		await(ctx, changed, earlier(deadline, time.Now().Add(lookEvery)))
	}
}

// Tasks lists tasks, newest first. A large result is an excerpt here.
func (s *Service) Tasks(ctx context.Context, by record.TaskFilter, page record.Page) (api.List[api.Task], error) {
	stored, err := s.Record.Tasks(ctx, by, page)
	list := api.List[api.Task]{Items: make([]api.Task, len(stored.Items)), Next: stored.Next}
	for i, task := range stored.Items {
		if list.Items[i], err = s.view(ctx, task); err != nil {
			break
		}
	}
	return list, err
}

func (s *Service) view(ctx context.Context, task record.Task) (api.Task, error) {
	view := api.Task{
		ID: task.ID, Agent: task.Agent, User: task.User, Submitter: task.Submitter, Context: task.Context, TimeZone: task.TimeZone,
		Status: task.Turn.Status, Output: task.Turn.Output, Calls: task.Turn.Calls, Error: task.Turn.Error, DryRun: task.DryRun, Erased: task.Erased,
		Usage: task.Usage, LastEvent: task.LastEvent, CreatedAt: task.CreatedAt, UpdatedAt: task.UpdatedAt, Evaluation: task.Evaluation != nil,
	}
	if task.DryRun {
		previews, err := s.Record.EventsOf(ctx, record.Span{Task: task.ID, From: task.Turn.Began, Through: task.LastEvent}, &api.CallPreviewed{})
		if err != nil {
			return view, err
		}
		for _, event := range previews {
			view.Previewed = append(view.Previewed, *event.Data.(*api.CallPreviewed))
		}
	}
	var err error
	view.WaitingFor, err = waitsOf(ctx, s.Record.Reader, task)
	return view, err
}

// waitsOf names everything that a task waits for.
func waitsOf(ctx context.Context, r record.Reader, task record.Task) ([]api.Wait, error) {
	open, err := r.OpenCalls(ctx, task.ID)
	if err != nil {
		return nil, err
	}
	waits := make([]api.Wait, len(open))
	for i, c := range open {
		if waits[i], err = waitOf(ctx, r, c); err != nil {
			return nil, err
		}
	}
	if task.Turn.Status == api.Running && !slices.ContainsFunc(open, func(c call.Call) bool { return holdsUpTask(c, open) }) {
		wait := api.Wait{Kind: api.WaitModel, Summary: "the model's reply"}
		if time.Now().Before(task.Turn.RetryAt) {
			wait.Summary, wait.Until = "another try at the model", task.Turn.RetryAt
		}
		waits = append(waits, wait)
	}
	return waits, nil
}

func waitOf(ctx context.Context, r record.Reader, c call.Call) (api.Wait, error) {
	wait := api.Wait{Tool: c.Tool, Call: c.ID, Request: c.Request, Until: c.Due}
	switch c.State {
	case call.Running:
		wait.Kind, wait.Summary = api.WaitResult, "the result of "+c.Tool
	case call.Steps:
		wait.Kind, wait.Summary = api.WaitSteps, "the steps of "+cmp.Or(c.Step, c.Tool)
	case call.Scheduled:
		wait.Kind, wait.Summary = api.WaitReminder, "a reminder: "+c.Reminder
	case call.Backoff:
		wait.Kind, wait.Summary = api.WaitRetry, fmt.Sprintf("attempt %d at %s", c.NextAttempt(), c.Tool)
	case call.Queued:
		workers, err := r.CountWorkers(ctx, c.Tool)
		wait.Kind, wait.Summary = api.WaitWorker, fmt.Sprintf("a worker for %s (%d running)", c.Tool, workers)
		return wait, err
	default:
		request, err := r.Request(ctx, c.Request)
		wait.Kind, wait.Summary = api.WaitKind(request.Kind), request.Summary
		return wait, err
	}
	return wait, nil
}

// Tools lists the registered tools and the playbooks by name, as policy has them.
func (s *Service) Tools(ctx context.Context, page record.Page) (api.List[api.Tool], error) {
	list, r := api.List[api.Tool]{Items: []api.Tool{}}, s.Record.Reader
	tools, toolsErr := r.AllCurrent(ctx, record.KindTool)
	playbooks, playbooksErr := r.AllCurrent(ctx, record.KindPlaybook)
	rules, err := s.catalog.policy(ctx, r)
	if err = errors.Join(toolsErr, playbooksErr, err); err != nil {
		return list, err
	}
	for _, name := range slices.Compact(sortedNames(append(tools, playbooks...))) {
		if name <= page.Cursor {
			continue
		}
		if len(list.Items) == page.Limit {
			list.Next = list.Items[page.Limit-1].Name
			break
		}
		tool, err := s.viewTool(ctx, name, rules)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, tool)
	}
	return list, nil
}

// Tool returns one entry of [Service.Tools].
func (s *Service) Tool(ctx context.Context, name string) (api.Tool, error) {
	rules, err := s.catalog.policy(ctx, s.Record.Reader)
	if err != nil {
		return api.Tool{}, err
	}
	tool, err := s.viewTool(ctx, name, rules)
	if errors.Is(err, contracts.UnknownTool) {
		err = contracts.Errorf(contracts.NotFound, "%v", err)
	}
	return tool, err
}

func (s *Service) viewTool(ctx context.Context, name string, rules policy.Policy) (api.Tool, error) {
	r := s.Record.Reader
	current, currentErr := s.catalog.currentTool(ctx, r, name, record.KindPlaybook, record.KindTool)
	load, err := r.Load(ctx, name)
	if err = errors.Join(currentErr, err); err != nil {
		return api.Tool{}, err
	}
	if current.program != nil {
		current.Effect = s.catalog.effectOf(ctx, r, current.program, rules, "")
	}
	return api.Tool{
		Tool: rules.Mark(current.Tool.Tool, ""), Playbook: current.program != nil, Version: current.version,
		Workers: load.Workers, Queued: load.Queued, Running: load.Running,
	}, nil
}

// Schema returns the parameters of a tool that a playbook's step may call.
func (s *Service) Schema(ctx context.Context, name string) (*schema.Schema, error) {
	if own, ok := builtInTools[name]; ok {
		return own.Schema, nil
	}
	current, err := s.catalog.currentTool(ctx, s.Record.Reader, name, record.KindTool)
	return current.Schema, err
}

// Agents lists the agents by name.
func (s *Service) Agents(ctx context.Context) (api.List[api.Agent], error) {
	list := api.List[api.Agent]{Items: []api.Agent{}}
	refs, err := s.Record.AllCurrent(ctx, record.KindAgent)
	for _, name := range sortedNames(refs) {
		agent, err := s.catalog.currentAgent(ctx, s.Record.Reader, name)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, api.Agent{Name: name, Version: agent.version, Model: agent.Model, Tools: append([]string{}, agent.Tools...)})
	}
	return list, err
}
