package dispatch

import (
	"fmt"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
)

func TestARequestGoesToTheReplicaThatAttractsItsCall(t *testing.T) {
	f, handled := start(t), make(chan string, 10)
	replica := func(name string) (*Forwarder, func(*nats.Msg), func(*nats.Msg)) {
		work := fakeWork(func(verb contracts.Verb, tool, call string) error {
			handled <- fmt.Sprint(name, " ", verb, " ", tool, " ", call)
			return nil
		})
		return NewForwarder(f.connect(), func() bool { return true }), handler(work.Start), handler(work.Finish)
	}
	first, start, finish := replica("first")
	for verb, handle := range map[contracts.Verb]func(*nats.Msg){contracts.VerbStart: start, contracts.VerbFinish: finish} {
		_, err := first.conn.Subscribe(verb.Subjects(), first.before(handle))
		require.NoError(t, err)
	}
	second, start, finish := replica("second")
	go second.serve(f.ctx, start, finish)
	frozen, _, _ := replica("frozen")
	defer second.Attract("call_1")()
	defer frozen.Attract("call_2")()
	second.Attract("call_3")()
	for _, r := range []*Forwarder{first, second, frozen} {
		require.NoError(t, r.conn.Flush())
	}

	ask := func(verb contracts.Verb, call, by string) {
		assert.Contains(t, f.request(verb.Subject("a.b"), fmt.Sprintf(`{"call":%q}`, call)), `"ok"`)
		// On a slow machine, the first may give up on the second and answer too.
		for want := fmt.Sprint(by, " ", verb, " a.b ", call); receive(f, handled) != want; {
			continue
		}
	}
	for _, verb := range []contracts.Verb{contracts.VerbStart, contracts.VerbFinish} {
		for call, by := range map[string]string{"call_1": "second", "call_3": "first", "call_1.forwarded x": "first"} {
			first.resting.Store(false)
			ask(verb, call, by)
		}
	}
	ask(contracts.VerbStart, "call_2", "first")
	assert.True(t, first.resting.Load())
}
