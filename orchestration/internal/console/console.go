// Package console serves people with a browser. Its pages are rendered here; the script keeps them up to date.
package console

import (
	"context"
	"net/http"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/httpkit"
)

const (
	pageSize = 50

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

// Config is what the pages work with.
type Config struct {
	httpkit.Services
	Sessions Sessions
}

type console struct{ Config }

// pageRequest is one HTTP request, with its writer and who made it.
type pageRequest struct {
	*http.Request
	w      http.ResponseWriter
	viewer viewer
	// pauses is nil until someone is signed in.
	pauses func(context.Context, access.Principal) ([]api.Pause, error)
}

type handler func(*pageRequest) error

func (handle handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("Content-Security-Policy", contentPolicy)
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	r := &pageRequest{Request: request, w: w}
	err := r.readForm()
	if err == nil {
		err = handle(r)
	}
	if err != nil && !r.showFieldFaults(err) {
		r.refuse(err)
	}
}

func (c *console) signedIn(next handler) handler {
	return func(r *pageRequest) (err error) {
		if r.viewer, err = c.identify(r.Request); err != nil {
			return r.returnForm(err)
		}
		r.Request, r.pauses = r.WithContext(r.viewer.Scope(r.Context())), c.Query.Pauses
		if err := r.checkSignIn(); err != nil {
			return r.returnForm(err)
		}
		return next(r)
	}
}

func (c *console) needs(right access.Right, next handler) handler { return c.needsOneOf(next, right) }

// needsOrEvaluates also lets an evaluator in, who is then confined to their own evaluations.
func (c *console) needsOrEvaluates(right access.Right, next handler) handler {
	return c.needsOneOf(next, right, access.Evaluate)
}

func (c *console) needsOneOf(next handler, rights ...access.Right) handler {
	return c.signedIn(func(r *pageRequest) error {
		if err := r.viewer.Needs(rights...); err != nil {
			return err
		}
		return next(r)
	})
}

// needsForTask is needs for a route about one task.
func (c *console) needsForTask(right access.Right, next handler) handler {
	return c.needsOrEvaluates(right, func(r *pageRequest) error {
		if err := c.Query.Reachable(r.Context(), r.viewer.Principal, right, r.PathValue("id")); err != nil {
			return err
		}
		return next(r)
	})
}

// may says whether needsForTask would let the viewer in, so that a page offers nothing that would be refused.
func (c *console) may(r *pageRequest, right access.Right, task string) bool {
	return c.Query.Reachable(r.Context(), r.viewer.Principal, right, task) == nil
}
