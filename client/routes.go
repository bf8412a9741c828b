package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"strconv"
	"time"

	"callyard.dev/callyard/contracts/api"
)

// Submit starts a conversation.
func (c *Client) Submit(ctx context.Context, task api.NewTask, options ...Option) (api.Task, error) {
	return do[api.Task](ctx, c, http.MethodPost, route("tasks"), task, options...)
}

// Call runs one call with no model. The task's output is the result.
func (c *Client) Call(ctx context.Context, call api.NewCall, options ...Option) (api.Task, error) {
	return do[api.Task](ctx, c, http.MethodPost, route("calls"), call, options...)
}

// Send continues a conversation.
func (c *Client) Send(ctx context.Context, task string, message api.NewMessage, options ...Option) (api.Task, error) {
	return do[api.Task](ctx, c, http.MethodPost, route("tasks", task, "messages"), message, options...)
}

// Cancel stops work on a task's latest message.
func (c *Client) Cancel(ctx context.Context, task string, options ...Option) (api.Task, error) {
	return do[api.Task](ctx, c, http.MethodPost, route("tasks", task, "cancel"), nil, options...)
}

// Task returns one task.
func (c *Client) Task(ctx context.Context, id string, options ...Option) (api.Task, error) {
	return do[api.Task](ctx, c, http.MethodGet, route("tasks", id), nil, options...)
}

// TaskFilter selects tasks. An empty field selects all.
type TaskFilter struct {
	Status      api.Status
	Agent, User string
	// Since and Until bound when a task was started.
	Since, Until time.Time
	// Text has words that must all occur in a task, and UserContains is a part of its user's name. Case does not count in either.
	Text, UserContains string
	// Tool is one that the task has a call to.
	Tool string
	// Decision is how one of the task's requests has closed. Beside Tool, that is a request about this tool.
	Decision api.RequestStatus
}

// Tasks yields tasks, newest first. A search for something rare goes through all tasks, unless ctx ends or Since bounds it.
func (c *Client) Tasks(ctx context.Context, by TaskFilter) iter.Seq2[api.Task, error] {
	return pages[api.Task](ctx, c, route("tasks"), append(period(by.Since, by.Until),
		query("status", string(by.Status)), query("agent", by.Agent), query("user", by.User),
		query("text", by.Text), query("user_contains", by.UserContains), query("tool", by.Tool), query("decision", string(by.Decision)))...)
}

// Prompt returns the body that was sent to the model for a model.request event.
func (c *Client) Prompt(ctx context.Context, task string, seq int64) (json.RawMessage, error) {
	return do[json.RawMessage](ctx, c, http.MethodGet, route("tasks", task, "prompts", strconv.FormatInt(seq, 10)), nil)
}

// CheckPrompt is [Client.Prompt] for one of the requests that checked the reply's calls, counted from 1.
func (c *Client) CheckPrompt(ctx context.Context, task string, seq int64, check int) (json.RawMessage, error) {
	return do[json.RawMessage](ctx, c, http.MethodGet, route("tasks", task, "prompts", strconv.FormatInt(seq, 10)), nil, query("check", strconv.Itoa(check)))
}

// Result returns the whole result of a call, of which an event may hold only an excerpt.
func (c *Client) Result(ctx context.Context, task, call string) (api.Value, error) {
	return do[api.Value](ctx, c, http.MethodGet, route("tasks", task, "calls", call, "result"), nil)
}

// RequestFilter selects requests. With no Status it selects the open ones, and with "all" every one.
type RequestFilter struct {
	Status api.RequestStatus
	Kind   api.RequestKind
	Task   string
	Tool   string
	Agent  string
}

// Requests yields requests, oldest first.
func (c *Client) Requests(ctx context.Context, by RequestFilter) iter.Seq2[api.Request, error] {
	return pages[api.Request](ctx, c, route("requests"), query("status", string(by.Status)), query("kind", string(by.Kind)), query("task", by.Task),
		query("tool", by.Tool), query("agent", by.Agent))
}

// Request returns one request.
func (c *Client) Request(ctx context.Context, id string) (api.Request, error) {
	return do[api.Request](ctx, c, http.MethodGet, route("requests", id), nil)
}

// Decide approves, rejects, answers or settles a request.
func (c *Client) Decide(ctx context.Context, request string, decision api.Decision) (api.Request, error) {
	return do[api.Request](ctx, c, http.MethodPost, route("requests", request), decision)
}

// DecideSeveral approves or rejects each of the requests. One that was skipped has an Error, and does not hold up the others.
func (c *Client) DecideSeveral(ctx context.Context, decisions api.Decisions) ([]api.Decided, error) {
	results, err := do[api.List[api.Decided]](ctx, c, http.MethodPost, route("decisions"), decisions)
	return results.Items, err
}

// Tools yields the registered tools by name.
func (c *Client) Tools(ctx context.Context) iter.Seq2[api.Tool, error] {
	return pages[api.Tool](ctx, c, route("tools"))
}

// Tool returns one tool.
func (c *Client) Tool(ctx context.Context, name string) (api.Tool, error) {
	return do[api.Tool](ctx, c, http.MethodGet, route("tools", name), nil)
}

// RetireTool takes a tool that no worker serves out of force, and ends the calls that wait to start.
func (c *Client) RetireTool(ctx context.Context, name string) (api.Retirement, error) {
	return do[api.Retirement](ctx, c, http.MethodDelete, route("tools", name), nil)
}

// Agents yields the agents by name.
func (c *Client) Agents(ctx context.Context) iter.Seq2[api.Agent, error] {
	return pages[api.Agent](ctx, c, route("agents"))
}

// Reminders yields a task's reminders that are still to come.
func (c *Client) Reminders(ctx context.Context, task string) iter.Seq2[api.Reminder, error] {
	return pages[api.Reminder](ctx, c, route("tasks", task, "reminders"))
}

// CancelReminder cancels one, and returns the others.
func (c *Client) CancelReminder(ctx context.Context, task, reminder string) ([]api.Reminder, error) {
	return items(do[api.List[api.Reminder]](ctx, c, http.MethodDelete, route("tasks", task, "reminders", reminder), nil))
}
