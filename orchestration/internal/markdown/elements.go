package markdown

import (
	"bytes"
	"fmt"
	"html"
	"net/url"

	"github.com/yuin/goldmark/ast"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// ownElements replaces those that could mislead a reader, load something, or break the page around them.
type ownElements struct{}

// element returns the HTML that goes before a node's children, and after them.
type element func(node ast.Node, source []byte) (before, after string)

func (ownElements) RegisterFuncs(to renderer.NodeRendererFuncRegisterer) {
	for kind, write := range map[ast.NodeKind]element{
		ast.KindHeading: heading, ast.KindLink: link, ast.KindAutoLink: autoLink, ast.KindImage: image, extended.KindTableCell: cell,
	} {
		to.Register(kind, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			part, after := write(node, source)
			if !entering {
				part = after
			}
			_, err := w.WriteString(part)
			return ast.WalkContinue, err
		})
	}
}

// heading stays out of the page's outline, where it would pass for one of the console's own.
func heading(ast.Node, []byte) (before, after string) { return `<p class="title">`, "</p>\n" }

// link leaves the model's words plain. What can be pressed is the address itself.
func link(node ast.Node, source []byte) (before, after string) {
	to := node.(*ast.Link).Destination
	if label, ok := node.FirstChild().(*ast.Text); ok && node.ChildCount() == 1 && bytes.Equal(label.Value(source), to) {
		if start, _ := anchor(to); start != "" && bytes.Equal(to, util.URLEscape(to, true)) {
			return start, "</a>"
		}
	}
	return "", " (" + address(to) + ")"
}

func autoLink(node ast.Node, source []byte) (before, after string) {
	auto := node.(*ast.AutoLink)
	if auto.AutoLinkType == ast.AutoLinkEmail {
		return address(append([]byte("mailto:"), auto.Label(source)...)), ""
	}
	return address(auto.Label(source)), ""
}

func image(node ast.Node, _ []byte) (before, after string) {
	return `<span class="image">Image, not loaded:</span> `, " (" + address(node.(*ast.Image).Destination) + ")"
}

func address(to []byte) string {
	start, shown := anchor(to)
	if start == "" {
		return "<code>" + shown + "</code>"
	}
	return start + shown + "</a>"
}

// anchor spells an address in ASCII, so that no letter passes for another. It has no start if the address is not to be followed.
func anchor(to []byte) (start, shown string) {
	escaped := string(util.URLEscape(to, true))
	shown = html.EscapeString(escaped)
	parsed, err := url.Parse(escaped)
	// What stands before an @ would be taken for the host.
	if err == nil && parsed.User == nil && (parsed.Scheme == "mailto" || parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")) {
		start = `<a href="` + shown + `" target="_blank" rel="noreferrer">`
	}
	return start, shown
}

// cell aligns by a class, since the pages allow no inline style. An empty cell heads nothing.
func cell(node ast.Node, _ []byte) (before, after string) {
	tag := "td"
	if node.Parent().Kind() == extended.KindTableHeader && node.HasChildren() {
		tag = "th"
	}
	if side := node.(*extended.TableCell).Alignment; side == extended.AlignRight || side == extended.AlignCenter {
		return fmt.Sprintf(`<%s class="%s">`, tag, side), "</" + tag + ">"
	}
	return "<" + tag + ">", "</" + tag + ">"
}
