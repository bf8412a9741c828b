package expr

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// sumMacro makes list.sum() a loop over +, so that it is as exact as that, and costs as much.
var sumMacro = cel.ReceiverMacro("sum", 0, func(f cel.MacroExprFactory, list ast.Expr, _ []ast.Expr) (ast.Expr, *cel.Error) {
	const item = "@item"
	dynamic := func(e ast.Expr) ast.Expr { return f.NewCall("dyn", e) }
	step := f.NewCall(operators.Add, f.NewAccuIdent(), dynamic(f.NewIdent(item)))
	return f.NewComprehension(list, item, f.AccuIdentName(), dynamic(f.NewLiteral(types.IntZero)), f.NewLiteral(types.True), step, f.NewAccuIdent()), nil
})
