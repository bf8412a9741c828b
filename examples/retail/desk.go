package main

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"log/slog"
	"math/big"
	"strings"

	"callyard.dev/callyard/workers"
)

// These tools need none of the shop's data.

type handover struct {
	Summary string `json:"summary" doc:"What the customer wants."`
}

// transfer only logs, since the example has no help desk.
func transfer() workers.Tool {
	spec := read("transfer_to_human_agents", "Pass the customer on to a person, if no other tool can help.")
	return workers.Func(spec, func(ctx context.Context, h handover) (string, error) {
		slog.Info("a customer needs a person", "task", workers.CallOf(ctx).Task, "summary", h.Summary)
		return "The customer has been passed on.", nil
	})
}

type formula struct {
	Expression string `json:"expression" doc:"Numbers with + - * / and brackets." pattern:"^[-+*/(). 0-9]+$" maxLength:"1000"`
}

func calculate() workers.Tool {
	return workers.Func(read("calculate", "Work out a sum, to two decimals."), func(_ context.Context, f formula) (string, error) {
		// The spaces keep Go's parser from taking // or /* for a comment.
		if tree, err := parser.ParseExpr(strings.ReplaceAll(f.Expression, "/", "/ ")); err == nil && evaluate(tree) != nil {
			return evaluate(tree).FloatString(2), nil
		}
		return "", workers.Fail("That is no formula, or it divides by zero.")
	})
}

var operations = map[token.Token]func(result, x, y *big.Rat) *big.Rat{
	token.ADD: (*big.Rat).Add, token.SUB: (*big.Rat).Sub, token.MUL: (*big.Rat).Mul, token.QUO: (*big.Rat).Quo,
}

// evaluate returns nil for what has no value.
func evaluate(tree ast.Expr) (value *big.Rat) {
	switch node := tree.(type) {
	case *ast.BasicLit:
		value, _ = new(big.Rat).SetString(node.Value)
	case *ast.ParenExpr:
		value = evaluate(node.X)
	case *ast.UnaryExpr:
		value = operate(node.Op, new(big.Rat), evaluate(node.X))
	case *ast.BinaryExpr:
		value = operate(node.Op, evaluate(node.X), evaluate(node.Y))
	}
	return value
}

func operate(operator token.Token, x, y *big.Rat) *big.Rat {
	if x == nil || y == nil || operations[operator] == nil || operator == token.QUO && y.Sign() == 0 {
		return nil
	}
	return operations[operator](new(big.Rat), x, y)
}
