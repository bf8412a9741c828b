package expr

import (
	"encoding/json"
	"maps"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"callyard.dev/callyard/internal/jsonx"
)

// Read is one place where an expression uses a variable, or a member of one.
type Read struct {
	// Path begins with the variable. "[]" stands for an item of a list, and for a key that is computed.
	Path []string
	// Tested says that the expression asks whether the member is there.
	Tested bool
	// Contains has the literal texts that are looked for in it: keys if it is a map, and items if it is a list.
	Contains []string
	// Equals has the literal texts that it is compared with.
	Equals []string
}

var syntaxOnly = NewScope()

// Reads lists what an expression reads. One that does not parse reads nothing.
func Reads(source string) []Read {
	env, err := syntaxOnly.env()
	if err != nil {
		return nil
	}
	tree, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil
	}
	var r reader
	r.visit(ast.NavigateAST(tree.NativeRep()), loopVariables{})
	return r.reads
}

// SourcesIn returns the expressions of a template without compiling them. One that holds }} itself is cut short.
func SourcesIn(template json.RawMessage) (sources []string) {
	var tree any
	_ = jsonx.Unmarshal(template, &tree) // an absent one has none
	_, _ = mapLeaves(nil, tree, func(_ []any, text string) (any, error) {
		for _, found := range enclosed.FindAllStringSubmatch(text, -1) {
			sources = append(sources, found[1])
		}
		return nil, nil
	})
	return sources
}

type reader struct{ reads []Read }

// loopVariables has the path that each variable of a macro stands for, or nil where that is not known.
type loopVariables map[string][]string

func (r *reader) visit(node ast.NavigableExpr, loops loopVariables) {
	if read := loops.read(node); read.Path != nil {
		r.reads = append(r.reads, withComparison(read, node))
		r.visitKeys(node, loops)
		return
	}
	for _, child := range node.Children() {
		r.visit(child, loops.inside(node, child))
	}
}

// visitKeys finds what a path reads for its computed keys, as in a[b.c].
func (r *reader) visitKeys(node ast.NavigableExpr, loops loopVariables) {
	if children := node.Children(); len(children) > 0 {
		r.visitKeys(children[0], loops)
		for _, key := range children[1:] {
			r.visit(key, loops)
		}
	}
}

// inside returns the variables that a child of node sees.
func (l loopVariables) inside(node, child ast.Expr) loopVariables {
	if node.Kind() != ast.ComprehensionKind || child.ID() == node.AsComprehension().IterRange().ID() {
		return l
	}
	loop, inner := node.AsComprehension(), maps.Clone(l)
	inner[loop.AccuVar()], inner[loop.IterVar()] = nil, l.member(loop.IterRange(), "[]", false).Path
	return inner
}

// read has no path unless the node is a variable or a member of one.
func (l loopVariables) read(node ast.Expr) Read {
	switch node.Kind() {
	case ast.IdentKind:
		if path, bound := l[node.AsIdent()]; bound {
			return Read{Path: path}
		}
		return Read{Path: []string{node.AsIdent()}}
	case ast.SelectKind:
		selected := node.AsSelect()
		return l.member(selected.Operand(), selected.FieldName(), selected.IsTestOnly())
	case ast.CallKind:
		function, operands := node.AsCall().FunctionName(), node.AsCall().Args()
		if function == operators.Index || function == operators.OptIndex || function == operators.OptSelect {
			key := append(literalTexts(operands[1]), "[]")[0]
			return l.member(operands[0], key, function != operators.Index)
		}
	}
	return Read{}
}

func (l loopVariables) member(of ast.Expr, name string, tested bool) Read {
	parent := l.read(of)
	if parent.Path == nil {
		return Read{}
	}
	return Read{Path: append(slices.Clip(parent.Path), name), Tested: tested || parent.Tested}
}

// withComparison adds what the operator around a read says of it.
func withComparison(read Read, node ast.NavigableExpr) Read {
	parent, found := node.Parent()
	if !found || parent.Kind() != ast.CallKind {
		return read
	}
	switch operands := parent.AsCall().Args(); parent.AsCall().FunctionName() {
	case operators.Equals, operators.NotEquals:
		read.Equals = literalTexts(operands...)
	case operators.In:
		read.Contains = literalTexts(operands[0])
		if operands[1].Kind() == ast.ListKind {
			read.Equals = literalTexts(operands[1].AsList().Elements()...)
		}
	}
	return read
}

func literalTexts(nodes ...ast.Expr) (texts []string) {
	for _, node := range nodes {
		if text, ok := node.AsLiteral().(types.String); ok {
			texts = append(texts, string(text))
		}
	}
	return texts
}
