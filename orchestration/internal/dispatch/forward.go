package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"callyard.dev/callyard/contracts"
)

const (
	// forwardTimeout outlasts the second after which a worker asks again. It then knows that a copy of its start may yet be granted.
	forwardTimeout = 1200 * time.Millisecond
	// restAfterTimeout keeps a frozen replica from holding up all of this one's handlers, again and again.
	restAfterTimeout = 10 * time.Second
	// forwardedAtOnce is how many wait for a handler. Any more time out, and are handled where they arrived.
	forwardedAtOnce = 4096
)

// callID keeps what a worker has sent from changing a subject.
var callID = regexp.MustCompile(`^call_[0-9a-f]{1,64}$`)

// Forwarder passes a worker's start or finish to the replica that advances the call's task, and so need not load it.
// That only saves work: any replica can answer any request, and does if the other is silent.
type Forwarder struct {
	conn      *nats.Conn
	hasOthers func() bool
	received  chan *nats.Msg
	attracted sync.Map
	resting   atomic.Bool
}

// NewForwarder returns one that does nothing while there is no other replica.
func NewForwarder(conn *nats.Conn, hasOthers func() bool) *Forwarder {
	return &Forwarder{conn: conn, hasOthers: hasOthers, received: make(chan *nats.Msg, forwardedAtOnce)}
}

// forwardSubject is followed by the subject on which the request has come.
func forwardSubject(call string) string { return "callyard.task." + call + ".forwarded." }

// Attract has the requests about a call passed to this replica, until stop is called.
func (f *Forwarder) Attract(call string) (stop func()) {
	if !f.hasOthers() {
		return func() {}
	}
	subscription, err := f.conn.ChanQueueSubscribe(forwardSubject(call)+">", queueGroup, f.received)
	if err != nil {
		return func() {}
	}
	f.attracted.Store(call, subscription)
	return func() {
		f.attracted.CompareAndDelete(call, subscription)
		_ = subscription.Unsubscribe()
	}
}

// before handles here what no other replica answers.
func (f *Forwarder) before(handle func(*nats.Msg)) func(*nats.Msg) {
	return func(request *nats.Msg) {
		if !f.forward(request) {
			handle(request)
		}
	}
}

func (f *Forwarder) forward(request *nats.Msg) (answered bool) {
	var claim contracts.Claim
	if !f.hasOthers() || f.resting.Load() || !mayAnswer(request) || json.Unmarshal(request.Data, &claim) != nil || !callID.MatchString(claim.Call) {
		return false
	}
	if _, here := f.attracted.Load(claim.Call); here {
		return false
	}
	reply, err := f.conn.Request(forwardSubject(claim.Call)+request.Subject, request.Data, forwardTimeout)
	if errors.Is(err, nats.ErrTimeout) && !f.resting.Swap(true) {
		time.AfterFunc(restAfterTimeout, func() { f.resting.Store(false) })
	}
	return err == nil && request.Respond(reply.Data) == nil
}

// serve handles the requests that others have passed on, until ctx ends.
func (f *Forwarder) serve(ctx context.Context, start, finish func(*nats.Msg)) {
	handleAll(ctx, f.received, func(request *nats.Msg) {
		if strings.Contains(request.Subject, ".forwarded."+contracts.VerbStart.Subject("")) {
			start(request)
		} else {
			finish(request)
		}
	})
}
