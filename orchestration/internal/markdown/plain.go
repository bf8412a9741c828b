package markdown

import (
	"cmp"
	"html"
	"regexp"
	"strings"
)

var (
	anyTag     = regexp.MustCompile(`<[^>]*>`)
	apartCells = strings.NewReplacer("</td>", " ", "</th>", " ")
)

// Plain returns the text that a reader of [HTML] sees, for a place that has no room for its layout.
func Plain(written string) string {
	return cmp.Or(html.UnescapeString(anyTag.ReplaceAllString(apartCells.Replace(string(HTML(written))), "")), written)
}
