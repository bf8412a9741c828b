package conformance

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
)

const noConnection = "the tool names no connection"

func (r *rig) hasConnection() bool { return r.registrations[0].Tool.Connection != "" }

// withConnection skips a case for a worker that does not support connections, which are optional.
func withConnection(run func(*rig) string) func(*rig) string {
	return func(r *rig) string {
		if !r.hasConnection() {
			return noConnection
		}
		return run(r)
	}
}

func token(r *rig) string {
	for range 2 {
		a := r.newAttempt("token", nil)
		backwards := []byte(a.started.AccessToken)
		slices.Reverse(backwards)
		a.offer().returns(string(backwards))
	}
	return "each of two calls had its own"
}

func tokenHidden(r *rig) string {
	const token, unescaped = "user/a+SECRETPART", "SECRETPART"
	for _, do := range []string{"repeat", "fail", "crash", "wait"} {
		a := r.newAttempt(do, object{"text": token + " " + url.QueryEscape(token)})
		a.started.AccessToken = token
		if a.begin(); do == "wait" {
			a.await("renew with progress", func() bool {
				return slices.ContainsFunc(a.sent(contracts.VerbRenew), func(q request) bool { return decode[contracts.Renew](r, q.message).Progress != "" })
			})
			a.release()
		}
		a.awaitReport()
		for _, q := range a.requests {
			r.require(!bytes.Contains(q.message.Data, []byte(unescaped)), "%s had the token: %s", q.verb, clip(q.message.Data))
		}
	}
	r.require(!strings.Contains(r.worker.output(), unescaped), "the worker printed the token")
	return "a handler gave it in each of those, and none had it"
}

func tokenRefused(r *rig) string {
	r.require(r.newAttempt("refuse", nil).offer().ends(contracts.NoEffect, 1).TokenRefused, "finish said no_effect, without token_refused")
	r.require(!r.newAttempt("retry", nil).offer().ends(contracts.NoEffect, 1).TokenRefused, "finish said token_refused of an ordinary no_effect")
	return "finish said both"
}

func noToken(r *rig) string {
	a := r.newAttempt("repeat", nil)
	a.started.AccessToken = ""
	report := a.offer().ends(contracts.NoEffect, 0)
	r.require(!report.TokenRefused, "finish said token_refused, though there was no token")
	return "finish said " + describe(report)
}
