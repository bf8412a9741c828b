package policy

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
)

// checkTotal is checkRule for a total.
func checkTotal(source *configfile.File, at configfile.Path, name string, total Total) {
	c := checker{source}
	c.name(at, "totals", name)
	if len(total.Tools) == 0 {
		source.Faultf(at.To("tools"), `is missing; list the tools whose calls count, or write ["*"] for all`)
	}
	total.Tools.Check(source, at.To("tools"))
	if sum := c.value(at.To("sum"), total.Sum); sum != nil && !sum.MayGiveNumber() {
		source.Faultf(at.To("sum"), "must give a number, such as args.amount; leave it out to count calls")
	}
	c.value(at.To("per"), total.Per)
}

var readableName = regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`)

func (c checker) name(at configfile.Path, variable, name string) {
	if !readableName.MatchString(name) || slices.Contains([]string{"in", "true", "false", "null"}, name) {
		c.source.Faultf(at, "a condition could not read it as %s.NAME; a name is up to 64 of a-z, A-Z, 0-9 and _, "+
			"starts with no digit, and is none of in, true, false and null", variable)
	}
}

func (c checker) safeguards(at configfile.Path, marks Marks) {
	for _, name := range slices.Sorted(maps.Keys(marks.Facts)) {
		c.fact(at.To("facts", name), name, marks.Facts)
	}
	c.value(at.To("lock"), marks.Lock)
	if verify := marks.Verify; verify != nil {
		c.invocation(at.To("verify"), DuringCall, verify.Invocation)
		c.outcome(at.To("verify", "succeeded"), verify.Succeeded)
		c.outcome(at.To("verify", "failed"), verify.Failed)
		if verify.Succeeded == "" {
			c.source.Faultf(at.To("verify", "succeeded"), "is missing; write a condition over result that holds once the call has had its effect")
		}
	}
	if marks.Undo != nil {
		c.invocation(at.To("undo"), AfterCall, marks.Undo.Invocation)
	}
}

func (c checker) outcome(at configfile.Path, written string) {
	readsResult := func(read expr.Read) bool { return read.Path[0] == "result" }
	if c.condition(at, AfterCall, written) && !slices.ContainsFunc(expr.Reads(written), readsResult) {
		c.source.Warnf(at, "does not read result, so it would settle a call whatever the look-up has found")
	}
}

func (c checker) invocation(at configfile.Path, scope expr.Scope, invocation Invocation) {
	if invocation.Call == "" {
		c.source.Faultf(at.To("call"), "is missing; name the tool to call")
	} else if !contracts.ValidToolName(invocation.Call) || strings.Contains(invocation.Call, "{{") {
		c.source.Faultf(at.To("call"), "is the name of one tool, and no glob or expression")
	}
	if invocation.Args == nil || string(invocation.Args) == "null" {
		return
	}
	var whole string
	_ = json.Unmarshal(invocation.Args, &whole)
	if invocation.Args[0] != '{' && (!strings.HasPrefix(whole, "{{") || !strings.HasSuffix(whole, "}}")) {
		c.source.Faultf(at.To("args"), `is keys with values, such as {order_id: "{{ args.order_id }}"}, or one {{ expression }} that gives them`)
		return
	}
	scope.Within(c.source.Spend).ReviewTemplate(invocation.Args, func(below []any, written string, expressions []*expr.Expr, err error) {
		at := at.To("args").To(below...)
		if err != nil {
			c.source.Faultf(at, "%v", err)
		} else if found := unfilled.FindStringSubmatch(written); found != nil && len(expressions) == 0 {
			c.source.Warnf(at, `%s is sent as it is written; for its value write "{{ %s }}"`, found[0], found[1]+found[2])
		}
		for _, e := range expressions {
			c.members(at, e)
		}
	})
}

const variablePath = `(?:args|context|call|facts|item|result)(?:\.\w+)+`

var (
	// unfilled is an expression with one pair of braces, or with none.
	unfilled = regexp.MustCompile(`\$?\{ *(` + variablePath + `|user) *\}|^\$?(` + variablePath + `)$`)
	// textAndBraces is a template where an expression belongs.
	textAndBraces = regexp.MustCompile(`^([\w:/-]+)\{\{? *(` + variablePath + `|user) *\}\}?$`)
)

// value returns nil for an expression that is left out, or has a fault.
func (c checker) value(at configfile.Path, written string) *expr.Expr {
	return c.valueIn(BeforeCall, at, written)
}

func (c checker) valueIn(scope expr.Scope, at configfile.Path, written string) *expr.Expr {
	if written == "" {
		return nil
	}
	if parts := textAndBraces.FindStringSubmatch(written); parts != nil {
		c.source.Faultf(at, `is an expression and no template; write "'%s' + string(%s)"`, parts[1], parts[2])
		return nil
	}
	e, err := scope.Within(c.source.Spend).Compile(written)
	if err != nil {
		c.source.Faultf(at, "%v", err)
		return nil
	}
	c.members(at, e)
	return e
}

var textVariables = []string{"user", "tenant", "submitter", "tool", "agent"}

// members refuses those that no call has.
func (c checker) members(at configfile.Path, e *expr.Expr) {
	for _, read := range expr.Reads(e.Source) {
		switch variable := read.Path[0]; {
		case len(read.Path) == 1:
		case slices.Contains(textVariables, variable):
			c.source.Faultf(at, "%s is text, and has no member %s; write %[1]s, or put what else is known in context", variable, read.Path[1])
		case variable == "call" && read.Path[1] != "id":
			c.source.Faultf(at, "call has no member %s; it has only id", read.Path[1])
		}
	}
}
