package mcptool

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/workers/internal/engine"
)

const (
	// maxRounds bounds the requests of one attempt, and roundPause comes after one that only says to come back.
	maxRounds  = 10
	roundPause = 100 * time.Millisecond
)

// rounds are the requests of one attempt. There is another only where the server asks for it.
type rounds struct {
	*server
	session *session
	tool    Tool
	// first is the call as it is sent at first.
	first mcp.CallToolParams

	// last is what the server has wanted last, in this attempt or an earlier one, and answers go with it.
	last    wanted
	answers []contracts.Answer
	// anew says that the next request begins again, since the server no longer takes its state. That is tried once.
	anew, begunAnew bool
}

// run returns the tool's result, or the questions that end the attempt.
func (r *rounds) run(ctx context.Context) (json.RawMessage, error) {
	if state, answers := engine.Resumed(ctx); len(answers) > 0 {
		if r.answers = answers; json.Unmarshal([]byte(state), &r.last) != nil || len(r.last.Keys) > len(answers) {
			return nil, notCarriedOut("did not ask the questions that have been answered")
		}
	}
	revision := r.session.InitializeResult().ProtocolVersion
	if standsAlone(r.last.Revision) && !standsAlone(revision) {
		// It would ignore the answers, and begin anew.
		if r.anew = true; r.tool.Effect == contracts.Write {
			return nil, unreachable("it now speaks an older revision than that in which it has asked")
		}
	}
	attempt := engine.CallOf(ctx).Attempt
	isFirstTry := attempt == max(r.last.FirstTry, 1)
	result, verdict, asks := r.send(ctx)
	if asks {
		if r.last.Revision = revision; isFirstTry {
			r.last.FirstTry = attempt + 1
		}
		return nil, r.last.pause()
	}
	var err error = verdict
	if verdict == nil {
		result, err = r.result(ctx, r.tool, result)
	}
	if verdict, failed := errors.AsType[*engine.Verdict](err); failed && isFirstTry {
		verdict.OnlyThisAttempt = false
	}
	return result, err
}

// send goes on until there is a result or a verdict, or the user is to be asked.
func (r *rounds) send(ctx context.Context) (_ json.RawMessage, _ *engine.Verdict, asks bool) {
	for round := range maxRounds {
		params := r.first
		params.Meta = callMeta(ctx)
		if !r.anew && !r.last.goOn(&params, r.answers) {
			return nil, noAnswer(), false
		}
		result, refusal, failure := r.server.send(ctx, r.session, r.tool, &params)
		next, fault := r.wantedBy(result, refusal)
		switch {
		case fault != nil:
			return nil, fault, false
		case next == nil && r.mayBeginAnew(params, refusal):
			r.anew, r.begunAnew = true, true
			continue
		case next == nil:
			return result, r.explained(failure, refusal, round), false
		}
		same, afterAnew := next.Digest == r.last.Digest, r.anew
		r.last, r.anew = *next, false
		switch {
		case len(next.questions) == 0:
			r.answers = nil
			wait(ctx, roundPause)
		case same && afterAnew: // the user has just answered these very questions
		case same && !allAccept(r.answers):
			return nil, noAnswer(), false
		case engine.MayAsk(ctx):
			return nil, nil, true
		default:
			r.answers = slices.Repeat([]contracts.Answer{cancelled}, len(next.questions))
		}
	}
	return nil, new(wantsMore), false
}

func noAnswer() *engine.Verdict {
	return notCarriedOut("needs an answer from the user, and has got none")
}

// mayBeginAnew is never true of a write, whose earlier rounds may have done part of it.
// A server refuses a state that has grown too old, or that it made before a restart.
func (r *rounds) mayBeginAnew(sent mcp.CallToolParams, refusal *jsonrpc.Error) bool {
	return r.tool.Effect != contracts.Write && !r.begunAnew && sent.RequestState != "" && refusal != nil && refusal.Code == jsonrpc.CodeInvalidParams
}

// explained adds what the rounds mean for a failure, if there is one.
func (r *rounds) explained(failure *engine.Verdict, refusal *jsonrpc.Error, round int) *engine.Verdict {
	switch {
	case failure == nil:
	case failure.Outcome == contracts.NoEffect && round > 0 && r.tool.Effect == contracts.Write:
		failure.Outcome, failure.TokenRefused = contracts.Unknown, false // a retry would repeat this attempt's earlier rounds
	case refusal != nil && refusal.Code == mcp.CodeMissingRequiredClientCapabilities && r.config.Questions == nil:
		failure.Message += "\nIf it needs to ask the user, its entry in the worker's file needs `questions: true`."
	}
	return failure
}

func wait(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
