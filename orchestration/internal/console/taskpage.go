package console

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/query"
)

// eventsPerPage bounds a timeline. Earlier events are a link away.
const eventsPerPage = 1000

type taskView struct {
	titledTask
	Timeline []*entry
	Cards    []card
	// Earlier links to the events before these. Past says that there are later ones.
	Earlier            string
	Past               bool
	MayCancel, MaySend bool
	// Question is the request that a message would answer.
	Question api.Wait
	Agents   []*callView
	// MayUndo offers a plan. Undo is set on the page of the task that plans or makes the undo calls.
	MayUndo bool
	Undo    *undoView
}

// AwaitsDecision reports whether the task waits for a person in a way that no message ends.
func (v taskView) AwaitsDecision() bool {
	return slices.ContainsFunc(v.WaitingFor, func(w api.Wait) bool { return w.Request != "" })
}

func (c *console) taskPage(r *pageRequest) error {
	t, err := c.Query.Await(r.Context(), r.PathValue("id"), 0)
	if err != nil {
		return err
	}
	var view taskView
	if view.Question, err = c.questionOf(r, t); err != nil {
		return err
	}
	if view.MayUndo, err = c.offersUndo(r, t); err != nil {
		return err
	}
	if view.MayCancel, view.MaySend, err = c.offer(r, t); err != nil {
		return err
	}
	if view.titledTask, err = c.titled(r, t); err != nil {
		return err
	}
	through := t.LastEvent
	if asked, _ := strconv.ParseInt(r.query("through"), 10, 64); asked > 0 && asked < through {
		through, view.Past = asked, true
	}
	after := max(0, through-eventsPerPage)
	if after > 0 {
		view.Earlier = r.withQuery("through", strconv.FormatInt(after, 10))
	}
	page, err := c.Query.Events(r.Context(), query.EventFilter{Task: t.ID, After: after}, int(through-after))
	events := page.Items
	if err == nil && after > 0 && !t.Erased {
		events, err = c.withEarlierCalls(r.Context(), events)
	}
	if err != nil {
		return err
	}
	view.Timeline = timelineOf(t, events)
	view.Agents = callsIn(view.Timeline, func(call *callView) bool { return call.IsAgent })
	if err := c.markLapsedVotes(r.Context(), t.ID, view.Timeline); err != nil {
		return err
	}
	if view.Undo, err = c.undoViewOf(r, t, events); err != nil {
		return err
	}
	if view.Cards, err = c.openCards(r, t); err != nil {
		return err
	}
	return r.render("task", view.Title, view)
}

// withEarlierCalls introduces each call that was proposed on an earlier page, so that it has its name and holds its steps.
// Those events have no seq.
func (c *console) withEarlierCalls(ctx context.Context, stored []api.Event) (events []api.Event, err error) {
	known := map[string]bool{"": true}
	var introduce func(id string, at time.Time) error
	introduce = func(id string, at time.Time) error {
		if known[id] {
			return nil
		}
		known[id] = true
		proposed, parent, err := c.Query.Proposal(ctx, id)
		if err == nil {
			err = introduce(parent, at)
		}
		events = append(events, api.Event{Time: at, Call: id, Parent: parent, Data: proposed})
		return err
	}
	for _, event := range stored {
		if _, proposed := event.Data.(*api.CallProposed); proposed {
			known[event.Call] = true
		}
		if err := errors.Join(introduce(event.Parent, event.Time), introduce(event.Call, event.Time)); err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	return events, nil
}

func (c *console) openCards(r *pageRequest, t api.Task) ([]card, error) {
	if !c.may(r, access.ReadRequests, t.ID) {
		return nil, nil
	}
	// A task has no more open requests than things that it waits for.
	all := query.Page{Limit: len(t.WaitingFor) + 1}
	open, err := c.Query.Requests(r.Context(), query.RequestFilter{Task: t.ID, Status: string(api.Open)}, all)
	if err != nil {
		return nil, err
	}
	return c.cardsOf(r, open.Items, "task")
}

// offer says which of its forms a task's page has.
func (c *console) offer(r *pageRequest, t api.Task) (cancel, send bool, err error) {
	if t.Erased || !c.may(r, access.Cancel, t.ID) {
		return false, false, nil
	}
	inForce, err := c.Query.InForce(r.Context())
	if err != nil {
		return false, false, err
	}
	converses := inForce.Find(definition.KindAgent, t.Agent) != nil
	if t.Evaluation && t.Agent != "" { // it may have an agent of its own
		bare, err := c.Query.IsBare(r.Context(), t.ID)
		if converses = !bare; err != nil {
			return false, false, err
		}
	}
	cancel, err = c.Query.CanCancel(r.Context(), t.ID)
	return cancel, converses && r.viewer.MayAsk(t.Agent) && c.may(r, access.Submit, t.ID), err
}

// questionOf returns the wait that a message to the task would end, if there is one.
func (c *console) questionOf(r *pageRequest, t api.Task) (api.Wait, error) {
	if !slices.ContainsFunc(t.WaitingFor, func(w api.Wait) bool { return w.Kind == api.WaitKind(api.KindQuestion) }) {
		return api.Wait{}, nil
	}
	request, err := c.Query.QuestionForMessage(r.Context(), t.ID)
	if at := slices.IndexFunc(t.WaitingFor, func(w api.Wait) bool { return w.Request == request }); request != "" && at >= 0 {
		return t.WaitingFor[at], err
	}
	return api.Wait{}, err
}

func (c *console) wholeResult(r *pageRequest) error {
	result, err := c.Query.Result(r.Context(), r.PathValue("id"), r.PathValue("call"))
	if err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = r.w.Write([]byte(text.ForPage(api.Text(result))))
	return nil
}
