package configfile

import (
	"slices"

	"github.com/goccy/go-yaml/ast"
)

// linker ties each alias to the latest anchor of its name.
type linker struct {
	*File
	anchors map[string]ast.Node
}

func (l linker) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case *ast.AnchorNode:
		l.anchors[node.Name.GetToken().Value] = node.Value
	case *ast.AliasNode:
		name := node.Value.GetToken().Value
		if l.aliases[node] = l.anchors[name]; l.anchors[name] == nil {
			l.fault(node, "*%s refers to no anchor; put quotes around text that starts with *", name)
		}
	}
	return l
}

// resolve looks through anchors, aliases and tags.
func (f *File) resolve(node ast.Node) ast.Node {
	for range maxDepth {
		switch wrapper := node.(type) {
		case *ast.AnchorNode:
			node = wrapper.Value
		case *ast.AliasNode:
			node = f.aliases[wrapper]
		case *ast.TagNode:
			node = wrapper.Value
		default:
			return node
		}
	}
	return nil
}

// entries returns a mapping's own entries, and then those that its merges (<<) add.
func (f *File) entries(node *ast.MappingNode, depth int) []*ast.MappingValueNode {
	var own, merged []*ast.MappingValueNode
	for _, entry := range node.Values {
		if !entry.Key.IsMergeKey() {
			own = append(own, entry)
			continue
		}
		sources := []ast.Node{entry.Value}
		if list, ok := f.resolve(entry.Value).(*ast.SequenceNode); ok {
			sources = list.Values
		}
		for _, source := range sources {
			f.merges++
			f.tooLarge = f.tooLarge || depth > maxDepth || f.merges > maxMerges
			if mapping, ok := f.resolve(source).(*ast.MappingNode); !ok {
				f.fault(source, "only keys with values can be merged")
			} else if !f.tooLarge {
				merged = append(merged, f.entries(mapping, depth+1)...)
			}
		}
	}
	for _, entry := range merged {
		if !slices.ContainsFunc(own, func(other *ast.MappingValueNode) bool { return keyOf(other) == keyOf(entry) }) {
			own = append(own, entry)
		}
	}
	return own
}

// descend returns where the entry named by step starts, and its value.
func (f *File) descend(node ast.Node, step any) (start, value ast.Node) {
	switch node := f.resolve(node).(type) {
	case *ast.SequenceNode:
		if index, ok := step.(int); ok && index < len(node.Values) {
			return node.Values[index], node.Values[index]
		}
	case *ast.MappingNode:
		for _, entry := range node.Values {
			if keyOf(entry) == step {
				return entry.Key, entry.Value
			}
		}
	}
	return nil, nil
}

func keyOf(entry *ast.MappingValueNode) string { return textOf(entry.Key) }

func textOf(node ast.Node) string {
	switch node := node.(type) {
	case *ast.LiteralNode:
		return node.Value.Value
	case *ast.MappingKeyNode:
		return textOf(node.Value)
	}
	return node.GetToken().Value
}
