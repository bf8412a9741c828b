package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

var (
	chaosTasks  = flag.Int("chaos.tasks", 140, "tasks in the chaos run")
	chaosRounds = flag.Int("chaos.rounds", 1, "how often each fault strikes")
	chaosSeed   = flag.Uint64("chaos.seed", 1, "seed of the schedule of faults")
)

// usersAtOnce keeps the users' own polling from taking up the machine.
const usersAtOnce = 200

func TestChaos(t *testing.T) {
	c := newChaos(t, "orchestrator")
	assert.Empty(t, c.run(*chaosTasks, c.schedule(*chaosRounds)))
}

func TestChaosCatchesAStartThatAlwaysAnswersRun(t *testing.T) {
	original, err := filepath.Abs("../orchestration/internal/call/attempts.go")
	require.NoError(t, err)
	source, err := os.ReadFile(original)
	require.NoError(t, err)
	const guard = "{ return c.State == Running && c.isLatest(claim) }"
	require.Contains(t, string(source), guard)
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{
		original: programs.WriteFile(t, "attempts.go", strings.Replace(string(source), guard, "{ return true }", 1)),
	}})
	require.NoError(t, err)
	broken := filepath.Join(t.TempDir(), "orchestrator")
	require.NoError(t, programs.Build(broken, []string{"-overlay", programs.WriteFile(t, "overlay.json", string(overlay))}, "../cmd/orchestrator"))

	violations := newChaos(t, broken).run(40, []fault{{"nothing but duplicate offers", func() {}}})
	assert.Regexp(t, "a write ran [2-9] times", strings.Join(violations, "\n"))
}

// chaos is two orchestrators on PostgreSQL, Temporal, three NATS nodes and three workers.
type chaos struct {
	*cluster
	random        *rand.Rand
	ledger        *ledger
	orchestrators []*member
	clients       []*client.Client
	workers       []*member
	paused        []pausedTime
	providers     sync.WaitGroup
	// breaches has, as its keys, what one tenant's key could do with another's task.
	breaches sync.Map
	// backlog has the direct calls that were queued when NATS was wiped.
	backlog []string
}

func newChaos(t *testing.T, orchestrator string) *chaos {
	limit := testTimeout + time.Duration(*chaosRounds)*3*time.Minute + time.Duration(*chaosTasks)*500*time.Millisecond
	c := &chaos{cluster: newCluster(newSerialWorld(t, limit, chaosRules, scripted.AsTold), 3), random: rand.New(rand.NewPCG(*chaosSeed, 0))}
	c.ledger = &ledger{entries: map[string]*entry{}, accounts: map[int]*account{}}
	for range 2 {
		c.Server = "http://" + programs.FreeAddress(t)
		c.orchestrators = append(c.orchestrators, c.replica(orchestrator, c.Server))
		c.clients = append(c.clients, &client.Client{Server: c.Server, Key: c.Key, HTTP: &http.Client{Timeout: 5 * time.Second}})
	}
	tools := []string{"look, effect: read", "reserve, effect: idempotent", "mail", "refund", "pay"}
	for _, tool := range tools {
		name, _, _ := strings.Cut(tool, ",")
		c.backend.Handle("/"+name, c.ledger)
	}
	tools = append(tools, "get_account, effect: read", "find_payment, effect: read", "wire, callback: {}", "bulk, effect: read, retry: {attempts: 20}")
	c.backend.HandleFunc("/wire", c.acceptWire)
	c.backend.HandleFunc("/get_account", c.ledger.getAccount)
	c.backend.HandleFunc("/find_payment", c.ledger.findPayment)
	for range 3 {
		worker := c.member("(?s)(msg=serving.*?){9}", "worker", "--config", c.toolFile(tools...), "--nats", c.natsByProxy())
		worker.await()
		c.workers = append(c.workers, worker)
	}
	c.duplicateOffers()
	return c
}

// run spreads the tasks over the faults, waits for the end of all, and returns the broken promises.
func (c *chaos) run(tasks int, faults []fault) []string {
	ctx, cancel := context.WithCancel(c.ctx)
	var users, staff sync.WaitGroup
	defer staff.Wait()
	defer users.Wait()
	defer cancel()
	staff.Go(func() { c.decideAll(ctx) })
	staff.Go(func() { c.pausePayments(ctx) })

	ids, places := make([]string, tasks), make(chan struct{}, usersAtOnce)
	began := time.Now()
	for i, fault := range faults {
		for n := i * tasks / len(faults); n < (i+1)*tasks/len(faults); n++ {
			places <- struct{}{}
			users.Go(func() {
				defer func() { <-places }()
				ids[n] = c.playUser(ctx, n)
			})
		}
		c.wait(100, 900)
		c.t.Logf("%5.1fs %s", time.Since(began).Seconds(), fault.name)
		fault.strike()
		c.wait(500, 2500)
	}
	users.Wait()
	require.NoError(c.t, c.ctx.Err(), "some tasks are stuck")
	c.eventually(func() bool {
		return !slices.ContainsFunc(c.backlog, func(id string) bool { return !c.must(c.Task(c.ctx, id)).Status.Ended() })
	})
	c.eventually(func() bool { return len(all(c.world, c.Requests(c.ctx, client.RequestFilter{}))) == 0 })
	cancel()
	staff.Wait()
	c.providers.Wait()
	for _, worker := range c.workers {
		assert.Zero(c.t, worker.Stop())
	}
	c.t.Logf("%5.1fs all %d tasks have ended, after %d faults", time.Since(began).Seconds(), tasks, len(faults))
	return c.check(ids)
}

func (c *chaos) wait(leastMillis, mostMillis int) {
	<-time.After(time.Duration(leastMillis+c.random.IntN(mostMillis-leastMillis)) * time.Millisecond)
}

// retryUntilAnswered repeats a request on one replica and then the other, as a backend would, until it is answered or refused.
func retryUntilAnswered[T any](ctx context.Context, c *chaos, request func(*client.Client) (T, error)) (T, error) {
	for try := rand.IntN(2); ; try++ {
		answer, err := request(c.clients[try%2])
		problem, refused := errors.AsType[*api.Problem](err)
		if err == nil || refused && !slices.Contains([]contracts.Code{contracts.Unavailable, contracts.Overloaded}, problem.Code) || ctx.Err() != nil {
			return answer, err
		}
		<-time.After(250 * time.Millisecond)
	}
}

// messagesOf is what user n says. Every call's arguments are unique.
func messagesOf(n int) []string {
	call := func(tool string, step int) string { return fmt.Sprintf(`%s {"step":%d,"user":%d}`, tool, step, n) }
	messages := []string{call("look", 1) + " & " + call("reserve", 2) + " & " + paymentOf(n) + "\n" + call("mail", 3) + " & " + call("refund", 4) + "\n" + call("look", 5)}
	if n%3 == 0 {
		messages[0] = wireOf(n) + " & " + messages[0]
	}
	if n%4 == 0 {
		messages = append(messages, call("mail", 6))
	}
	return messages
}

func cancels(n int) bool { return n%12 == 0 }

// playUser plays one user, and returns their task.
func (c *chaos) playUser(ctx context.Context, n int) (id string) {
	for i, input := range messagesOf(n) {
		key, message := client.IdempotencyKey(fmt.Sprint(n, "/", i)), api.NewMessage{Input: input}
		task, err := retryUntilAnswered(ctx, c, func(to *client.Client) (api.Task, error) {
			if to = as(tenantOf(n), to); i == 0 {
				return to.Submit(ctx, api.NewTask{Agent: "a", NewMessage: message}, key)
			}
			return to.Send(ctx, id, message, key)
		})
		askedAsAnother := false
		for id = task.ID; err == nil && !task.Status.Ended(); {
			if task.Status == api.Waiting {
				if !askedAsAnother {
					c.askAsAnother(ctx, task)
					askedAsAnother = true
				}
				<-time.After(300 * time.Millisecond)
			}
			task, err = retryUntilAnswered(ctx, c, func(to *client.Client) (api.Task, error) {
				if to = as(tenantOf(n), to); i == 0 && cancels(n) && task.Status == api.Waiting {
					return to.Cancel(ctx, id, client.IdempotencyKey(fmt.Sprint(n, "/cancel")))
				}
				return to.Task(ctx, id, client.Wait(3*time.Second))
			})
		}
		if assert.NoError(c.t, err, "user %d: %+v", n, task) && !askedAsAnother {
			c.askAsAnother(ctx, task)
		}
	}
	return id
}

// decideAll plays the people who approve, and who settle outcomes from the ledger.
func (c *chaos) decideAll(ctx context.Context) {
	for ctx.Err() == nil {
		open, _ := retryUntilAnswered(ctx, c, func(to *client.Client) (open []api.Request, err error) {
			for request, err := range to.Requests(ctx, client.RequestFilter{}) {
				if err != nil {
					return nil, err
				}
				open = append(open, request)
			}
			return open, nil
		})
		var deciding sync.WaitGroup
		for _, request := range open {
			deciding.Go(func() {
				decision := c.ledger.decide(request)
				// A request that is refused, or has closed meanwhile, is looked at again if it is still open.
				_, _ = retryUntilAnswered(ctx, c, func(to *client.Client) (api.Request, error) { return to.Decide(ctx, request.ID, decision) })
			})
		}
		deciding.Wait()
		<-time.After(200 * time.Millisecond)
	}
}
