package e2e

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The runner's own tests count a round's statements and commits.
func TestARoundOfOneCallTakesTwelveNATSMessages(t *testing.T) {
	const rounds = 41
	w := start(t, benchFile, workloadScript)
	w.benchWorker(1)
	conn, err := nats.Connect(w.NATS)
	require.NoError(t, err)
	defer conn.Close()
	published := make(chan *nats.Msg, 100_000)
	_, err = conn.ChanSubscribe(">", published)
	require.NoError(t, errors.Join(err, conn.Flush()))
	w.output(w.submit(workload{rounds, 1, 0}.String()))

	// A slow machine adds renewals and copies to some rounds, and may move a message to the next. So the test takes the median.
	counts, kindOfReply := map[string]sample{}, map[string]string{}
	for round := -1; round < rounds-1; {
		message := receive(w, published)
		kind := cmp.Or(kindOfReply[message.Subject], regexp.MustCompile(`\bv1\.(call|start|finish)|MSG.NEXT|changed`).FindString(message.Subject))
		if strings.HasPrefix(message.Reply, "$JS.ACK") { // it keeps the offer's subject
			kind = "delivery"
		} else if kind == "v1.call" {
			round++
		}
		if kind == "" || round < 0 {
			continue
		}
		if kindOfReply[message.Reply] = "answer to " + kind; counts[kind] == nil {
			counts[kind] = make(sample, rounds)
		}
		counts[kind][round]++
	}
	medians := map[string]float64{}
	for kind, perRound := range counts {
		medians[kind] = perRound.median()
	}
	assert.Equal(t, map[string]float64{
		"v1.call": 1, "answer to v1.call": 1, "MSG.NEXT": 1, "delivery": 1, "answer to delivery": 1,
		"v1.start": 1, "answer to v1.start": 1, "v1.finish": 1, "answer to v1.finish": 1, "changed": 3,
	}, medians)
}
