package dispatch

import "github.com/nats-io/nats.go"

// Notices tell every replica, over core NATS, that a task has changed. They
// only save time: whoever watches also reads the record now and then.
type Notices struct{ Conn *nats.Conn }

func noticeSubject(task string) string { return "callyard.task." + task + ".changed" }

// Notify sends a notice, or fails to.
func (n Notices) Notify(task string) { _ = n.Conn.Publish(noticeSubject(task), nil) }

// Watch returns a channel on which the notices that have not been read count as one.
func (n Notices) Watch(task string) (changed <-chan struct{}, stop func()) {
	notices := make(chan struct{}, 1)
	subscription, err := n.Conn.Subscribe(noticeSubject(task), func(*nats.Msg) {
		select {
		case notices <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return notices, func() {}
	}
	return notices, func() { _ = subscription.Unsubscribe() }
}
