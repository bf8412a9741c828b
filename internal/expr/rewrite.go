package expr

import (
	"math"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// CEL's operators cannot be given new meanings, so each is replaced by a function that knows of decimals.

const (
	decimalPrefix = "@decimal"
	toNearest     = "@nearest"
	toWhole       = "@whole"
)

// decimalOptions declare those functions.
func decimalOptions() []cel.EnvOption {
	same := cel.TypeParamType("T")
	options := []cel.EnvOption{
		cel.Variable(Decimals, cel.DynType),
		cel.Function(toNearest, cel.Overload(toNearest, []*cel.Type{same}, same, cel.UnaryBinding(nearest))),
		cel.Function(toWhole, cel.Overload(toWhole, []*cel.Type{cel.DynType}, cel.DynType, cel.UnaryBinding(whole))),
	}
	for operator := range comparisons {
		options = append(options, decimalFunction(operator, cel.BoolType, decimals.compare))
	}
	for operator := range arithmetic {
		options = append(options, decimalFunction(operator, cel.DynType, decimals.calculate), mixedArithmetic(operator))
	}
	return options
}

func decimalFunction(operator string, result *cel.Type, apply func(d decimals, operator string, a, b ref.Val) ref.Val) cel.EnvOption {
	binding := cel.FunctionBinding(func(args ...ref.Val) ref.Val {
		return apply(decimals{args[2]}, operator, args[0], args[1])
	})
	name := decimalPrefix + operator
	return cel.Function(name, cel.Overload(name, []*cel.Type{cel.DynType, cel.DynType, cel.DynType}, result, binding))
}

// decimalProgram compiles an expression that has passed the check, with those functions.
func decimalProgram(env *cel.Env, source string, checked *cel.Ast) (cel.Program, error) {
	tree, _ := env.Parse(source)
	r := rewriter{ast.NewExprFactory(), checked.NativeRep(), ast.MaxID(tree.NativeRep())}
	ast.PostOrderVisit(tree.NativeRep().Expr(), ast.NewExprVisitor(r.visit))
	rewritten, issues := env.Check(tree)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	return env.Program(rewritten, cel.CostLimit(maxCost), cel.CostTracking(decimalCost{}))
}

type rewriter struct {
	ast.ExprFactory
	// checked has the type of each node, under the same ID.
	checked *ast.AST
	lastID  int64
}

func (r *rewriter) visit(node ast.Expr) {
	call := node.AsCall()
	_, compares := comparisons[call.FunctionName()]
	_, calculates := arithmetic[call.FunctionName()]
	switch {
	case compares, calculates && r.mayBeFraction(node) && !slices.ContainsFunc(call.Args(), r.isNoNumber):
		node.SetKindCase(r.NewCall(node.ID(), decimalPrefix+call.FunctionName(), call.Args()[0], call.Args()[1], r.NewIdent(r.nextID(), Decimals)))
	case call.FunctionName() == "string" && len(call.Args()) == 1 && r.mayBeFraction(call.Args()[0]):
		node.SetKindCase(r.NewCall(node.ID(), "string", r.NewCall(r.nextID(), toWhole, call.Args()[0])))
	case call.IsMemberFunction() && call.Target().AsIdent() == "math":
		node.SetKindCase(r.NewMemberCall(node.ID(), call.FunctionName(), call.Target(), r.rounded(call.Args())...))
	case strings.HasPrefix(call.FunctionName(), "math."): // as the macros greatest and least have it
		node.SetKindCase(r.NewCall(node.ID(), call.FunctionName(), r.rounded(call.Args())...))
	case node.Kind() == ast.ListKind:
		node.SetKindCase(r.NewList(node.ID(), r.rounded(node.AsList().Elements()), node.AsList().OptionalIndices()))
	}
}

// whole makes string() write 12345678.0 as it does 12345678, and not with an exponent, or one order could have two locks.
func whole(value ref.Val) ref.Val {
	if number, ok := value.(types.Double); ok && math.Abs(float64(number)) < 1<<63 && number == types.Double(int64(number)) {
		return types.Int(number)
	}
	return value
}

// rounded keeps a [longNumber] from the functions of math and of lists.
func (r *rewriter) rounded(nodes []ast.Expr) []ast.Expr {
	nodes = slices.Clone(nodes)
	for i, node := range nodes {
		if node.Kind() != ast.LiteralKind && r.mayBeFraction(node) {
			nodes[i] = r.NewCall(r.nextID(), toNearest, node)
		}
	}
	return nodes
}

func (r *rewriter) mayBeFraction(node ast.Expr) bool {
	kind := r.checked.GetType(node.ID()).Kind()
	return kind == types.DynKind || kind == types.DoubleKind
}

func (r *rewriter) isNoNumber(node ast.Expr) bool {
	return !r.mayBeFraction(node) && r.checked.GetType(node.ID()).Kind() != types.IntKind
}

func (r *rewriter) nextID() int64 {
	r.lastID++
	return r.lastID
}

// decimalCost charges by size, as CEL does for its own operators.
type decimalCost struct{}

func (decimalCost) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	operator, replaced := strings.CutPrefix(function, decimalPrefix)
	if function == toNearest || function == toWhole {
		return new(uint64(0))
	} else if !replaced {
		return nil
	}
	if _, calculates := arithmetic[operator]; calculates {
		return new(1 + exactCost(args[0]) + exactCost(args[1]) + exactCost(result))
	}
	if _, inList := args[1].(traits.Lister); inList && operator == operators.In {
		return new(size(args[1]))
	}
	return new(1 + min(size(args[0]), size(args[1]))/10)
}

func size(value ref.Val) uint64 {
	if text, ok := value.(types.String); ok {
		return uint64(len(text))
	} else if sized, ok := value.(traits.Sizer); ok {
		return uint64(sized.Size().(types.Int))
	}
	return 1
}
