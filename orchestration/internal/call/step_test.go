package call

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// scenario plays inputs to one call, and keeps what came of them.
type scenario struct {
	Call
	now     time.Time
	reports []Report
	asked   []api.RequestKind
	open    int
}

func begin(effect contracts.Effect) *scenario {
	return &scenario{now: epoch, Call: Call{ID: "call_1", Tool: "t", State: Proposed, Terms: Terms{
		Effect: effect, Timeout: 30_000, QueueTimeout: 60_000, MaxAttempts: 3, Backoff: 1000,
	}}}
}

func running(effect contracts.Effect) *scenario {
	s := begin(effect)
	s.play(Admit{})
	s.start()
	return s
}

func (s *scenario) try(in Input) error {
	next, effects, err := Step(s.Call, in, s.now)
	s.Call = next
	for _, effect := range effects {
		switch effect := effect.(type) {
		case Report:
			s.reports = append(s.reports, effect)
		case Ask:
			s.asked = append(s.asked, effect.Kind)
			s.open++
		case Close:
			s.open--
		case Review:
			defer s.play(Readmit{})
		}
	}
	return err
}

func (s *scenario) play(in Input) {
	if err := s.try(in); err != nil {
		panic(err)
	}
}

func claim(attempt int) contracts.Claim {
	return contracts.Claim{Attempt: attempt, Token: fmt.Sprint("token ", attempt)}
}

func (s *scenario) start() { s.play(Start{Claim: claim(s.NextAttempt())}) }

func (s *scenario) finish(outcome contracts.Outcome) {
	s.play(Finish{Claim: claim(len(s.Attempts)), Outcome: outcome})
}

func (s *scenario) pass(d time.Duration) {
	s.now = s.now.Add(d)
	s.play(Tick{HealthySince: epoch})
}

func (s *scenario) code() contracts.Code { return s.reports[0].Error.Code }

func TestAWriteWithoutADefiniteOutcomeWaitsForAPerson(t *testing.T) {
	for name, mishap := range map[string]func(*scenario){
		"panic":       func(s *scenario) { s.finish(contracts.Unknown) },
		"dead worker": func(s *scenario) { s.pass(contracts.Lease) },
		"time-out": func(s *scenario) {
			for range 11 {
				s.play(Renew(claim(1)))
				s.pass(contracts.RenewEvery)
			}
		},
	} {
		s := running(contracts.Write)
		mishap(s)
		s.pass(time.Hour)
		assert.Equal(t, Unknown, s.State, name)
		assert.Equal(t, []api.RequestKind{api.KindOutcome}, s.asked, name)
		assert.Empty(t, s.reports, name)
	}
}

func TestRetriesEndByEffect(t *testing.T) {
	for _, c := range []struct {
		effect  contracts.Effect
		outcome contracts.Outcome
		want    State
	}{
		{contracts.Read, contracts.Unknown, Ended},
		{contracts.Idempotent, contracts.Unknown, Unknown},
		{contracts.Idempotent, contracts.NoEffect, Ended},
		{contracts.Write, contracts.NoEffect, Ended},
	} {
		s := running(c.effect)
		for _, least := range []time.Duration{time.Second, 2 * time.Second} {
			s.finish(c.outcome)
			assert.WithinRange(t, s.Due, s.now.Add(least), s.now.Add(least*5/4))
			s.pass(s.Due.Sub(s.now))
			s.start()
		}
		s.finish(c.outcome)
		assert.Equal(t, c.want, s.State, c)
		assert.Len(t, s.Attempts, 3)
	}
}

func TestDoubtOutlivesLaterAttempts(t *testing.T) {
	s := running(contracts.Idempotent)
	s.finish(contracts.Unknown)
	s.pass(2 * time.Second)
	s.pass(time.Minute)
	assert.Equal(t, Unknown, s.State, "the queue time-out of attempt 2 must not say that the call was not run")
}

func TestACallThatNobodyTakesEndsAsNotRun(t *testing.T) {
	s := begin(contracts.Write)
	s.play(Admit{})
	s.pass(time.Minute)
	assert.Equal(t, contracts.QueueTimeout, s.code())
	s.start()
	assert.Empty(t, s.Attempts)
}

func TestACallThatRunsForAnHourRunsOnce(t *testing.T) {
	s := begin(contracts.Write)
	s.Timeout = contracts.ToMillis(2 * time.Hour)
	s.play(Admit{})
	s.start()
	for range time.Hour / contracts.RenewEvery {
		s.pass(contracts.RenewEvery)
		s.play(Renew(claim(1)))
	}
	s.finish(contracts.Succeeded)
	assert.Equal(t, []Report{{Result: api.Value("null")}}, s.reports)
	assert.Len(t, s.Attempts, 1)
}

func TestOnlyTheFirstTokenIsGranted(t *testing.T) {
	s := running(contracts.Write)
	rival := contracts.Claim{Attempt: 1, Token: "rival"}
	s.play(Start{Claim: rival})
	s.play(Finish{Claim: rival, Outcome: contracts.Succeeded})
	s.play(Start{Claim: claim(1)})
	assert.False(t, s.Grants(rival))
	assert.True(t, s.Grants(claim(1)))
}

func TestRetryIsRefusedWhileALeaseLives(t *testing.T) {
	s := running(contracts.Write)
	s.pass(contracts.Lease)
	s.play(Renew(claim(1)))
	require.ErrorIs(t, s.try(Decide{Decision: api.SettleRetry}), contracts.StillRunning)
	s.pass(contracts.Lease)
	s.play(Decide{Decision: api.SettleRetry})
	assert.Equal(t, Queued, s.State)

	s.finish(contracts.Succeeded)
	assert.Equal(t, Ended, s.State, "a late success must stop the ordered retry")
}

func TestAfterAnOutageWorkersGetALeaseToBeHeard(t *testing.T) {
	s := running(contracts.Write)
	s.now = s.now.Add(time.Hour)
	recovered := s.now
	s.play(Tick{})
	s.now = s.now.Add(contracts.Lease - time.Second)
	s.play(Tick{HealthySince: recovered})
	assert.Equal(t, Running, s.State)
	s.now = s.now.Add(time.Second)
	s.play(Tick{HealthySince: recovered})
	assert.Equal(t, Unknown, s.State)
}

func TestCancellingARunningWrite(t *testing.T) {
	s := running(contracts.Write)
	s.play(Cancel{})
	assert.Equal(t, contracts.OutcomeUnknown, s.code())
	assert.Equal(t, 1, s.open)
	assert.False(t, s.Wants(claim(1)))

	s.finish(contracts.Succeeded)
	assert.True(t, s.reports[1].Late)
	assert.Zero(t, s.open)
}

func TestAResultThatIsTooLargeDoesNotFailAWrite(t *testing.T) {
	write, read := running(contracts.Write), running(contracts.Read)
	tooLarge := Finish{Claim: claim(1), Outcome: contracts.Succeeded, DroppedBytes: 1 << 30}
	write.play(tooLarge)
	read.play(tooLarge)
	assert.Contains(t, string(write.reports[0].Result), "The call succeeded")
	assert.Equal(t, contracts.TooLarge, read.code())
}
