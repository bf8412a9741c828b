package query

import (
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/state"
)

func (f EventFilter) view(stored []api.Event) []api.Event {
	events := make([]api.Event, 0, len(stored))
	for _, event := range stored {
		if !f.Chat {
			events = append(events, event)
		} else if data := forChat(event.Data); data != nil && (event.Parent == "" || event.Call != "") {
			events = append(events, api.Event{Seq: event.Seq, Type: data.EventType(), Time: event.Time, Data: data})
		}
	}
	return events
}

// forChat copies what a customer may see. It lists what is let through, so a
// new event or field stays private until someone adds it here.
func forChat(data api.EventData) api.EventData {
	switch data := data.(type) {
	case *api.Message:
		return &api.Message{Text: data.Text, Files: data.Files}
	case *api.CallResult:
		if data.Tool == toolnames.AskUser && len(data.Files) > 0 { // the user has sent them, with an answer
			return &api.Message{Files: data.Files}
		}
	case *api.History:
		if data.Role != api.RoleSystem {
			return data
		}
	case *api.TextDelta, *api.TextWithdrawn:
		return data
	case *api.ModelReply:
		if len(data.Calls) > 0 && strings.TrimSpace(data.Text) != "" {
			return &api.ModelReply{Text: data.Text}
		}
	case *api.Answer:
		return &api.Answer{Output: data.Output}
	case *api.RequestOpened:
		if state.IsForUser(data.Kind) {
			return &api.RequestOpened{
				Request: data.Request, Kind: data.Kind, Summary: data.Summary, Choices: data.Choices, ToolQuestion: data.ToolQuestion,
				Connection: data.Connection, Link: data.Link,
			}
		}
		return &api.RequestOpened{Request: data.Request, Kind: data.Kind}
	case *api.DecisionMade:
		if data.Kind == api.KindQuestion {
			return &api.DecisionMade{Request: data.Request, Decision: data.Decision, Answer: data.Answer}
		}
	case *api.RequestClosed:
		return &api.RequestClosed{Request: data.Request, Status: data.Status}
	case *api.TaskCompleted:
		return &api.TaskCompleted{}
	case *api.TaskFailed:
		return &api.TaskFailed{Error: failureForChat(data.Error.Code)}
	case *api.TaskCancelled:
		return &api.TaskCancelled{}
	}
	return nil
}
