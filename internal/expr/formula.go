package expr

import (
	"encoding/json"
	"math/big"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/parser"

	"callyard.dev/callyard/internal/jsonx"
)

// Formula is a condition as logic. It is a comparison, or else holds if all its parts do, or any of them.
type Formula struct {
	Comparison *Comparison
	Parts      []Formula
	Any        bool
}

// Comparison holds a part of a condition against a literal. A part that is not understood is compared with true.
type Comparison struct {
	// Term is that part, in one spelling. Path is set if it is a variable or a member of one.
	Term string
	Path []string
	// Operator is one of == != < <= > >=. Only a number is ordered.
	Operator string
	// Literal is JSON, and Number is set if that is one.
	Literal json.RawMessage
	Number  *big.Rat
}

// For each operator: opposite holds where it is false, and mirrored holds with the operands swapped.
var (
	opposite = map[string]string{"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
	mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
)

// Not holds where f is false. Neither holds where the condition cannot be evaluated.
func (f Formula) Not() Formula {
	if f.Comparison != nil {
		negated := *f.Comparison
		negated.Operator = opposite[negated.Operator]
		return Formula{Comparison: &negated}
	}
	negated := Formula{Any: !f.Any}
	for _, part := range f.Parts {
		negated.Parts = append(negated.Parts, part.Not())
	}
	return negated
}

var withMacroCalls = sync.OnceValues(func() (*cel.Env, error) {
	env, err := syntaxOnly.env()
	if err != nil {
		return nil, err
	}
	return env.Extend(cel.EnableMacroCallTracking())
})

// FormulaOf takes a condition apart. One that is left out always holds.
func FormulaOf(source string) (_ Formula, parsed bool) {
	env, err := withMacroCalls()
	if source == "" || err != nil {
		return Formula{}, err == nil
	}
	tree, issues := env.Parse(source)
	if issues.Err() != nil {
		return Formula{}, false
	}
	r := formulaReader{source: tree.NativeRep().SourceInfo()}
	return r.read(tree.NativeRep().Expr()), !r.failed
}

type formulaReader struct {
	source *ast.SourceInfo
	failed bool
}

func (r *formulaReader) read(node ast.Expr) Formula {
	function, operands := node.AsCall().FunctionName(), node.AsCall().Args()
	switch operator, _ := operators.FindReverse(function); {
	case function == operators.LogicalAnd, function == operators.LogicalOr:
		return Formula{Any: function == operators.LogicalOr, Parts: []Formula{r.read(operands[0]), r.read(operands[1])}}
	case function == operators.LogicalNot:
		return r.read(operands[0]).Not()
	case function == operators.In && operands[1].Kind() == ast.ListKind && len(operands[1].AsList().OptionalIndices()) == 0:
		if oneOf, understood := r.oneOf(operands[0], operands[1].AsList().Elements()); understood {
			return oneOf
		}
	case opposite[operator] != "":
		if f, understood := r.compare(operands[0], operator, operands[1].AsLiteral()); understood {
			return f
		} else if f, understood = r.compare(operands[1], mirrored[operator], operands[0].AsLiteral()); understood {
			return f
		}
	}
	f, _ := r.compare(node, "==", types.True)
	return f
}

func (r *formulaReader) oneOf(term ast.Expr, items []ast.Expr) (_ Formula, understood bool) {
	first, _ := r.compare(term, "==", types.NullValue)
	oneOf := Formula{Any: true}
	for _, item := range items {
		literal, understood := asJSON(item.AsLiteral())
		if !understood || first.Comparison == nil {
			return oneOf, false
		}
		equal := *first.Comparison
		equal.Literal, equal.Number = literal, numberIn(item.AsLiteral())
		oneOf.Parts = append(oneOf.Parts, Formula{Comparison: &equal})
	}
	return oneOf, true
}

func (r *formulaReader) compare(term ast.Expr, operator string, literal ref.Val) (_ Formula, understood bool) {
	written, understood := asJSON(literal)
	if !understood || operator != "==" && operator != "!=" && !isNumeric(literal.Type()) {
		return Formula{}, false
	}
	if term.Kind() == ast.LiteralKind {
		function, _ := operators.Find(operator)
		return Formula{Any: decimals{noDecimals}.compare(function, term.AsLiteral(), literal) != types.True}, true
	}
	spelling, err := parser.Unparse(term, r.source)
	r.failed = r.failed || err != nil
	comparison := &Comparison{Term: spelling, Operator: operator, Literal: written, Number: numberIn(literal)}
	if read := (loopVariables{}).read(term); !read.Tested {
		comparison.Path = read.Path
	}
	return Formula{Comparison: comparison}, true
}

func numberIn(literal ref.Val) *big.Rat {
	if !isNumeric(literal.Type()) {
		return nil
	}
	return exact(literal)
}

func asJSON(literal ref.Val) (_ json.RawMessage, is bool) {
	switch literal.(type) {
	case types.Null:
		return json.RawMessage("null"), true
	case types.Bool, types.Int, types.Uint, types.Double, types.String:
		written, err := jsonx.Marshal(literal.Value())
		return written, err == nil
	}
	return nil, false
}
