package api

import (
	"encoding/json"
	"reflect"
	"time"
)

// Event is one entry of a task's append-only record.
type Event struct {
	Seq  int64     `json:"seq,omitempty" doc:"Absent from text.delta."`
	Type string    `json:"type"`
	Time time.Time `json:"time"`
	// Call is the call that the event is about, if any.
	Call string `json:"call,omitempty"`
	// Parent is the call under which the event happened. A transcript is the events under one parent.
	Parent string `json:"parent,omitempty"`
	// Data points to one of the types in [EventTypes]. It is nil for a type
	// that is newer than this package.
	Data EventData `json:"data"`
}

// EventData is the content of an event.
type EventData interface{ EventType() string }

// EventTypes returns an empty value of every kind of [EventData].
func EventTypes() []EventData {
	return []EventData{
		&Message{}, &History{}, &ModelRequest{}, &ModelReply{}, &ModelError{}, &Correction{}, &TextDelta{}, &TextWithdrawn{}, &Answer{}, &Summary{},
		&CallProposed{}, &CallPreviewed{}, &CallEdited{}, &CallQueued{}, &AttemptStarted{}, &AttemptEnded{}, &CallResult{}, &CallSettled{},
		&CallJudged{}, &CallHeld{}, &CallVerified{}, &CallAccepted{}, &CallProgress{}, &CallReported{},
		&RequestOpened{}, &DecisionMade{}, &RequestClosed{}, &DefinitionChanged{}, &PauseStarted{}, &PauseEnded{}, &KeyChanged{},
		&RequestEscalated{}, &RequestExpiring{}, &ConnectionChanged{},
		&TaskCompleted{}, &TaskFailed{}, &TaskCancelled{}, &TaskErased{}, &UndoStarted{}, &TriggerFired{},
	}
}

var dataTypes = func() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, data := range EventTypes() {
		types[data.EventType()] = reflect.TypeOf(data).Elem()
	}
	return types
}()

// UnmarshalJSON gives Data the Go type that belongs to the event's type.
func (e *Event) UnmarshalJSON(text []byte) error {
	type plain Event
	wire := struct {
		*plain
		Data json.RawMessage `json:"data"`
	}{plain: (*plain)(e)}
	if err := json.Unmarshal(text, &wire); err != nil {
		return err
	}
	dataType, known := dataTypes[e.Type]
	if !known {
		e.Data = nil
		return nil
	}
	e.Data = reflect.New(dataType).Interface().(EventData)
	return json.Unmarshal(wire.Data, e.Data)
}
