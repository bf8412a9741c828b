// Package delivery describes what must be sent after a commit: offers to workers, signals to workflows, webhooks, and news for Slack.
package delivery

import (
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/call"
)

// RetryAfter is how long a delivery belongs to the replica that committed or claimed it.
const RetryAfter = 5 * time.Second

// Delivery is an offer, a signal, a webhook, news for Slack or a handover. It is committed with its cause, and may be sent more than once.
type Delivery struct {
	// ID is minted at the commit. If it is given instead, the outbox keeps only one delivery that has it.
	ID      string   `json:"id"`
	Offer   *Offer   `json:"offer,omitempty"`
	Signal  *Signal  `json:"signal,omitempty"`
	Webhook *Webhook `json:"webhook,omitempty"`
	Slack   *Slack   `json:"slack,omitempty"`
	// Handover names a task one of whose calls has come first in the line for a lock, or whose user has connected an account.
	Handover string `json:"handover,omitempty"`
}

// Offer is an attempt to publish.
type Offer struct {
	contracts.Offer
	Tool  string `json:"tool"`
	Trace string `json:"trace,omitempty"`
}

// OfferOf returns the delivery that publishes a queued call.
func OfferOf(c call.Call, at time.Time) Delivery {
	return Delivery{Offer: &Offer{contracts.Offer{Call: c.ID, Attempt: c.NextAttempt(), QueuedAt: at}, c.Tool, c.Trace}}
}

// Signal wakes a task's workflow.
type Signal struct {
	Task    string     `json:"task"`
	Name    SignalName `json:"name"`
	Request string     `json:"request,omitempty"`
	// Starts says that the task has no workflow, or one that is just ending.
	Starts bool `json:"starts,omitempty"`
}

// SignalName says why a workflow is woken.
type SignalName string

// The signals.
const (
	SignalMessage  SignalName = "message"
	SignalDecision SignalName = "decision"
	SignalResult   SignalName = "result"
	SignalCancel   SignalName = "cancel"
)

// Webhook is news for one endpoint. It holds no content, so an erasure need not look for it.
type Webhook struct {
	Endpoint string         `json:"endpoint"`
	Type     string         `json:"type"`
	Time     time.Time      `json:"time"`
	Task     string         `json:"task"`
	Request  string         `json:"request,omitempty"`
	Code     contracts.Code `json:"code,omitempty"`
}

// SlackTimeout bounds one try at a message in Slack.
const SlackTimeout = 15 * time.Second

// Slack says that a request's message may be out of date. What it should show is read when it is sent.
type Slack struct {
	Request string    `json:"request"`
	Time    time.Time `json:"time"`
}

// ToSlack returns the delivery that brings a request's message up to date.
func ToSlack(request string, at time.Time) Delivery { return Delivery{Slack: &Slack{request, at}} }
