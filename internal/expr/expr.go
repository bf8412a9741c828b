// Package expr evaluates CEL over JSON, with integers and decimals kept exact.
package expr

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// maxCost ends an evaluation after some tenths of a second.
const maxCost = 1_000_000

// Scope is the variables that expressions may use.
type Scope struct {
	variables []string
	env       func() (*cel.Env, error)
	spend     func(bytes int) bool
}

// NewScope declares variables of any type.
func NewScope(variables ...string) Scope {
	return Scope{variables: variables, env: sync.OnceValues(func() (*cel.Env, error) {
		options := []cel.EnvOption{cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(), ext.Strings(), ext.Math(), ext.Lists(), cel.Macros(sumMacro)}
		for _, name := range variables {
			options = append(options, cel.Variable(name, cel.DynType))
		}
		return cel.NewEnv(append(options, decimalOptions()...)...)
	})}
}

// Expr is a compiled expression. It is safe for concurrent use.
type Expr struct {
	Source  string
	tree    *cel.Ast
	program cel.Program
}

// Compile checks an expression.
func (s Scope) Compile(source string) (*Expr, error) {
	env, err := s.env()
	if err != nil {
		return nil, err
	}
	tree, err := s.check(env, source)
	if err != nil {
		return nil, err
	}
	program, err := decimalProgram(env, source, tree)
	return &Expr{source, tree, program}, err
}

func (s Scope) check(env *cel.Env, source string) (*cel.Ast, error) {
	if err := s.affordSource(source); err != nil {
		return nil, err
	}
	tree, issues := env.Parse(source)
	if found := issues.Errors(); len(found) > 0 {
		return nil, syntaxMistake(source, found[0])
	}
	if err := s.affordTypes(ast.NavigateAST(tree.NativeRep())); err != nil {
		return nil, mistake(source, err.Error())
	}
	tree, issues = env.Check(tree)
	if found := issues.Errors(); len(found) > 0 {
		return nil, s.typeMistake(source, found[0])
	}
	return tree, nil
}

// Condition is Compile for an expression that must be true or false.
func (s Scope) Condition(source string) (*Expr, error) {
	e, err := s.Compile(source)
	if err == nil && !e.outputType().IsAssignableType(cel.BoolType) {
		return nil, fmt.Errorf("%q is not a condition: it gives %s; compare it with something, and put no quotes around it inside the YAML ones",
			text.Clip(source, maxQuoteBytes), typeWords.Replace(e.outputType().String()))
	}
	return e, err
}

// MayGiveList is false for an expression that is known to give something else.
func (e *Expr) MayGiveList() bool {
	kind := e.outputType().Kind()
	return kind == cel.ListKind || kind == cel.DynKind
}

// outputType knows that x + 1 is a number, where CEL sees only that it could be of two types.
func (e *Expr) outputType() *cel.Type {
	root := e.tree.NativeRep().Expr().AsCall()
	isWhole := func(operand ast.Expr) bool { return e.tree.NativeRep().GetType(operand.ID()) == cel.IntType }
	if _, calculates := arithmetic[root.FunctionName()]; calculates && e.tree.OutputType() == cel.DynType && slices.ContainsFunc(root.Args(), isWhole) {
		return cel.IntType
	}
	return e.tree.OutputType()
}

// Fields names what the expression selects from a variable, as in variable.field, or from a member such as a.b.
func (e *Expr) Fields(variable string) (fields []string) {
	ast.PostOrderVisit(e.tree.NativeRep().Expr(), ast.NewExprVisitor(func(node ast.Expr) {
		if selected := node.AsSelect(); node.Kind() == ast.SelectKind && isNamed(selected.Operand(), variable) {
			fields = append(fields, selected.FieldName())
		}
	}))
	return fields
}

func isNamed(node ast.Expr, path string) bool {
	if node.Kind() != ast.SelectKind {
		return node.AsIdent() == path
	}
	parent, found := strings.CutSuffix(path, "."+node.AsSelect().FieldName())
	return found && isNamed(node.AsSelect().Operand(), parent)
}

// Variables are Go values. A json.RawMessage is decoded when it is first used, also inside a map of them.
type Variables map[string]any

// decoded is a variable that has been used.
type decoded struct{ source, value any }

func (e *Expr) evaluate(variables Variables) (ref.Val, error) {
	lazy := map[string]any{Decimals: noDecimals}
	for name, value := range variables {
		lazy[name] = func() any {
			known, ok := value.(decoded)
			if !ok {
				known = decoded{value, native(value, rounded)}
				variables[name] = known
			}
			return known.value
		}
	}
	value, _, err := e.program.Eval(lazy)
	if err != nil {
		return nil, withAdvice(e.Source, err)
	}
	return value, nil
}

// Holds evaluates a condition.
func (e *Expr) Holds(variables Variables) (bool, error) {
	value, err := e.evaluate(variables)
	if err != nil {
		return false, err
	}
	holds, ok := value.Value().(bool)
	if !ok {
		return false, fmt.Errorf("%s: it gives %s, and not true or false", e.Source, value.Type().TypeName())
	}
	return holds, nil
}

// Value evaluates the expression.
func (e *Expr) Value(variables Variables) (json.RawMessage, error) {
	value, err := e.evaluate(variables)
	if err != nil {
		return nil, err
	}
	room := maxValueBytes
	plain, err := plain(value, &room)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.Source, err)
	}
	return jsonx.Marshal(plain)
}
