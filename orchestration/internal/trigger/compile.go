package trigger

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/robfig/cron/v3"

	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
)

var (
	ofTick     = expr.NewScope("time")
	ofDelivery = expr.NewScope("body", "headers")
)

// Compiled is one version of a trigger, ready to fire.
type Compiled struct {
	Trigger
	Name    string
	Version int

	zone *time.Location
	cron *cron.SpecSchedule

	when, id, thread, key, result, failure *expr.Expr
	ends                                   expr.Outcomes
	input, args, user, tenant, context     *expr.Template
	// headerNames are those that the expressions read, as they spell them.
	headerNames []string
}

// Compile returns the first fault.
func Compile(name string, version int, t Trigger) (compiled Compiled, first error) {
	compiled = compile(t, func(int) bool { return true }, func(err error, _ ...any) { first = cmp.Or(first, err) })
	compiled.Name, compiled.Version = name, version
	return compiled, first
}

// compiler tells fault of each mistake, with its place in the trigger.
type compiler struct {
	scope       expr.Scope
	fault       func(err error, at ...any)
	headerNames []string
}

func compile(t Trigger, spend func(bytes int) bool, fault func(err error, at ...any)) Compiled {
	c, compiled := &compiler{scope: ofDelivery.Within(spend), fault: fault}, Compiled{Trigger: t}
	if t.IsSchedule() {
		c.scope = ofTick.Within(spend)
	}
	compiled.zone, compiled.cron = c.zone(t.TimeZone), c.cron(t.Cron)
	value, condition := c.scope.Compile, c.scope.Condition
	compiled.when, compiled.id, compiled.thread = c.expression(condition, t.When, "when"), c.expression(value, t.ID, "id"), c.expression(value, t.Thread, "thread")
	compiled.input, compiled.user = c.template(jsonx.Must(t.Input), "input"), c.template(jsonx.Must(t.User), "user")
	compiled.tenant = c.template(jsonx.Must(t.Tenant), "tenant")
	compiled.args, compiled.context = c.template(t.Args, "args"), c.template(t.Context, "context")
	if f := t.Finishes; f != nil && !t.IsSchedule() {
		compiled.key = c.expression(value, f.Key, "finishes", "key")
		compiled.ends.Succeeded = c.expression(condition, f.Succeeded, "finishes", "succeeded")
		compiled.ends.Failed = c.expression(condition, f.Failed, "finishes", "failed")
		compiled.result = c.expression(value, cmp.Or(f.Result, "body"), "finishes", "result")
		compiled.failure = c.expression(value, cmp.Or(f.Error, "body"), "finishes", "error")
	}
	compiled.headerNames = c.headerNames
	return compiled
}

// expression returns nil for one that is left out.
func (c *compiler) expression(compile func(string) (*expr.Expr, error), source string, at ...any) *expr.Expr {
	if source == "" {
		return nil
	}
	compiled, err := compile(source)
	if err != nil {
		c.fault(err, at...)
	}
	c.noteHeaders(source)
	return compiled
}

// template returns nil for one that is left out.
func (c *compiler) template(source json.RawMessage, key string) *expr.Template {
	if source == nil || string(source) == "null" || string(source) == `""` {
		return nil
	}
	return new(c.scope.ReviewTemplate(source, func(below []any, _ string, expressions []*expr.Expr, err error) {
		if err != nil {
			c.fault(err, append([]any{key}, below...)...)
		}
		for _, e := range expressions {
			c.noteHeaders(e.Source)
		}
	}))
}

func (c *compiler) noteHeaders(source string) {
	for _, read := range expr.Reads(source) {
		if read.Path[0] == "headers" {
			c.headerNames = append(append(c.headerNames, read.Path[1:]...), read.Contains...)
		}
	}
}
