package e2e

import (
	"math/rand/v2"
	"os"
	"syscall"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/testbed/proxy"
)

// fault begins, lasts a while, and ends. The next may come before the system has recovered.
type fault struct {
	name   string
	strike func()
}

type victim interface {
	Kill()
	Restart()
	Signal(syscall.Signal)
}

func pick[T any](c *chaos, from []T) T { return from[c.random.IntN(len(from))] }

// schedule has every fault the given number of times, and one wipe, in an order that the seed fixes.
func (c *chaos) schedule(rounds int) []fault {
	faults := []fault{{"wipe the storage of NATS", c.wipeNATS}}
	for round := range rounds {
		for _, kind := range []struct {
			name string
			one  victim
		}{
			{"an orchestrator", pick(c, c.orchestrators)}, {"a worker", pick(c, c.workers)}, {"a NATS node", pick(c, c.natsNodes)},
			{"Temporal", c.temporalServer}, {"PostgreSQL", c.postgres},
		} {
			// A pause is longer than a lease in every third round, and a worker's always is.
			long := round%3 == 1 || kind.name == "a worker"
			faults = append(faults,
				fault{"kill " + kind.name, func() { c.kill(kind.one) }},
				fault{"pause " + kind.name, func() { c.pause(kind.one, long) }})
		}
		faults = append(faults,
			fault{"cut the lines to PostgreSQL", func() { c.cut(c.toPostgres) }},
			fault{"cut the lines to Temporal", func() { c.cut(c.toTemporal) }},
			fault{"cut the lines to NATS", func() { c.cut(c.toNATS...) }})
	}
	c.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	return faults
}

func (c *chaos) kill(one victim) {
	one.Kill()
	c.wait(200, 2000)
	one.Restart()
}

func (c *chaos) pause(one victim, long bool) {
	one.Signal(syscall.SIGSTOP)
	if c.wait(500, 2500); long {
		outlastLease()
	}
	one.Signal(syscall.SIGCONT)
}

func (c *chaos) cut(lines ...*proxy.Proxy) {
	for _, line := range lines {
		line.Cut()
		defer line.Mend()
	}
	c.wait(200, 3000)
}

func (c *chaos) wipeNATS() {
	release := c.queueBacklog()
	defer release()
	for i, node := range c.natsNodes {
		node.Kill()
		require.NoError(c.t, os.RemoveAll(c.natsFolders[i]))
	}
	for _, node := range c.natsNodes {
		node.Restart()
	}
}

// duplicateOffers delivers a fifth of the offers twice, as a transport may.
func (c *chaos) duplicateOffers() {
	conn, err := nats.Connect(c.NATS, nats.MaxReconnects(-1), nats.NoEcho())
	require.NoError(c.t, err)
	c.t.Cleanup(conn.Close)
	_, err = conn.Subscribe(contracts.VerbCall.Subjects(), func(offer *nats.Msg) {
		if rand.IntN(5) == 0 {
			_ = conn.Publish(offer.Subject, offer.Data)
		}
	})
	require.NoError(c.t, err)
}
