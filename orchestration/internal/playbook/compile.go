package playbook

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/toolnames"
)

// Program is a playbook that is ready to run.
type Program struct {
	Playbook
	// Tool is the playbook as its callers see it.
	Tool   schema.Tool
	steps  []step
	output *expr.Template
}

type step struct {
	Step
	when, forEach *expr.Expr
	tool          string
	args, undo    expr.Template
	fixed         []string
}

// Notes takes a playbook's faults and warnings, and says how much checking it may cost.
type Notes interface {
	schema.Notes
	Spend(bytes int) (affordable bool)
}

var (
	variables = []string{"input", "steps", "errors", "context", "user", "tenant"}
	inStep    = expr.NewScope(variables...)
	inItem    = expr.NewScope(append(slices.Clone(variables), "item", "index")...)
	inUndo    = expr.NewScope(append(slices.Clone(variables), "item", "index", "result")...)
	stepID    = regexp.MustCompile(`^[a-zA-Z_]\w{0,62}$`)
)

// Compile prepares a playbook that has passed [Check], perhaps that of an earlier release.
func Compile(p Playbook) (*Program, error) {
	notes := &stored{name: p.Name}
	return Check(p, notes), notes.err
}

// stored takes the notes on a playbook that nobody is editing. It has no limits, and no use for warnings.
type stored struct {
	name string
	err  error
}

func (s *stored) Faultf(at []any, format string, args ...any) {
	s.err = errors.Join(s.err, fmt.Errorf("playbook %s: %v: %s", s.name, configfile.Path(at), fmt.Sprintf(format, args...)))
}
func (*stored) Warnf([]any, string, ...any) {}
func (*stored) Spend(int) bool              { return true }

// Check reports every fault that the playbook has on its own. The program is of use only if there is none.
func Check(p Playbook, notes Notes) *Program {
	c := checker{Program: &Program{Playbook: p}, notes: notes}
	if schema.Review(notes, configfile.Path{"input"}, p.Input) {
		var err error
		if c.Tool, err = schema.NewTool(contracts.Tool{Name: p.Name, Description: p.Description, Parameters: p.Input}); err != nil {
			notes.Faultf(nil, "%v", strings.Replace(err.Error(), ": parameters:", ": input:", 1))
		} else {
			c.required, c.guarded = c.Tool.Schema.Required(), guardedInputs(p)
		}
	}
	if len(p.Steps) == 0 || len(p.Steps) > maxSteps {
		notes.Faultf(configfile.Path{"steps"}, "must have 1 to %d steps", maxSteps)
		return c.Program
	}
	for i, s := range p.Steps {
		c.steps = append(c.steps, c.step(configfile.Path{"steps", i}, s))
	}
	if !isBlank(p.Output) {
		c.output = new(c.template(configfile.Path{"output"}, inStep, p.Output))
	}
	return c.Program
}

type checker struct {
	*Program
	notes Notes
	// These name inputs. One is guarded if the playbook asks anywhere whether it is there.
	required []string
	guarded  map[string]bool
}

func (c *checker) step(at configfile.Path, s Step) step {
	if !stepID.MatchString(s.ID) || c.hasStep(s.ID) {
		c.notes.Faultf(at.To("id"), "must be letters, digits and _, and differ from the other steps'; write one such as send_mail")
	}
	compiled, scope := step{Step: s}, inStep
	if s.When != "" {
		compiled.when = c.expression(at.To("when"), c.limited(inStep).Condition, s.When)
	}
	if s.ForEach != "" {
		compiled.forEach, scope = c.expression(at.To("for_each"), c.limited(inStep).Compile, s.ForEach), inItem
	}
	if s.Parallel < 0 || s.Parallel > maxParallel || s.Parallel > 0 && s.ForEach == "" {
		c.notes.Faultf(at.To("parallel"), "goes with for_each, and is 1 to %d", maxParallel)
	}
	switch {
	case s.Call != "" && s.Ask == nil && s.Model == nil:
		compiled.tool, compiled.args = s.Call, c.arguments(at.To("args"), scope, s.Args)
		compiled.fixed = fixedPaths(s.Args, "")
	case s.Call == "" && s.Args == nil && s.Ask != nil && s.Ask.Question != "" && s.Model == nil:
		compiled.tool, compiled.args = toolnames.AskUser, c.template(at.To("ask"), scope, jsonx.Must(Ask{Question: s.Ask.Question, Choices: s.Ask.Choices}))
	case s.Call == "" && s.Args == nil && s.Ask == nil && s.Model != nil && s.Model.Prompt != "":
		compiled.tool, compiled.args = toolnames.AskModel, c.template(at.To("model"), scope, jsonx.Must(Model{Prompt: s.Model.Prompt}))
	default:
		c.notes.Faultf(at, "needs exactly one of call (with args), ask (with a question) and model (with a prompt)")
	}
	if s.Undo != nil {
		// An undo may also speak of its own step's result.
		own := *c
		own.Program = &Program{Tool: c.Tool, steps: slices.Clone(c.steps)}
		if s.ForEach == "" {
			own.steps = append(own.steps, compiled)
		}
		if compiled.undo = own.arguments(at.To("undo", "args"), inUndo, s.Undo.Args); s.Undo.Call == "" {
			c.notes.Faultf(at.To("undo"), "needs call")
		}
	}
	c.onError(at.To("on_error"), s.OnError)
	c.doubtStep(at, compiled)
	return compiled
}

func (c *checker) hasStep(id string) bool {
	return slices.ContainsFunc(c.steps, func(s step) bool { return s.ID == id })
}

func (c *checker) onError(at configfile.Path, policy OnError) {
	if policy.Retry < 0 || policy.Retry > maxRetries {
		c.notes.Faultf(at.To("retry"), "is 0 to %d", maxRetries)
	}
	for i, name := range policy.Correct {
		c.input(at.To("correct", i), name)
	}
	if !slices.Contains([]Ending{"", Fail, Continue, HandOff}, policy.Then) {
		c.notes.Faultf(at.To("then"), "is fail, continue or handoff, not %q", policy.Then)
	}
}
