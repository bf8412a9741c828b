// Package markdown turns what a model wrote into HTML that runs nothing, loads nothing, and shows where each link leads.
package markdown

import (
	"html/template"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	goldtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"callyard.dev/callyard/internal/text"
)

// The parser's time and output can grow with the product of two of these.
const (
	maxBytes   = 64 << 10
	maxLines   = 2000
	maxMarks   = 4000
	maxColumns = 32
	maxIndent  = 200
	maxDepth   = 24
)

// There is no parser for HTML or for the definitions of links, so both stay visible as text.
var converter = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1), util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(parser.NewListParser(), 3), util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5), util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 7), util.Prioritized(parser.NewBlockquoteParser(), 8),
			util.Prioritized(parser.NewParagraphParser(), 9),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1), util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewAutoLinkParser(), 3), util.Prioritized(parser.NewEmphasisParser(), 4),
		),
	)),
	goldmark.WithExtensions(extension.Table, extension.Strikethrough),
	goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(ownElements{}, 0))),
)

// HTML returns "" for a text that is too large or too deeply nested. That is to be shown as it is.
func HTML(written string) template.HTML {
	if len(written) > maxBytes || isCostly(written) {
		return ""
	}
	source := []byte(text.ForPage(written))
	document := converter.Parser().Parse(goldtext.NewReader(source))
	var out strings.Builder
	if nestsDeeper(document, maxDepth) || converter.Renderer().Render(&out, source, document) != nil {
		return ""
	}
	// An entity such as &#x202e; has only now become its character.
	return template.HTML(text.Block(out.String()))
}

func isCostly(written string) bool {
	marks := 0
	for _, mark := range []string{"*", "_", "~", "`", "[", "]", "<"} {
		marks += strings.Count(written, mark)
	}
	for line := range strings.Lines(written) {
		indent := len(line) - len(strings.TrimLeft(line, " \t>-+*.)0123456789"))
		if indent > maxIndent || strings.Count(line, "|") > maxColumns+1 {
			return true
		}
	}
	return marks > maxMarks || strings.Count(written, "\n") > maxLines
}

func nestsDeeper(node ast.Node, levels int) bool {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if levels == 0 || nestsDeeper(child, levels-1) {
			return true
		}
	}
	return false
}
