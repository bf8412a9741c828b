package markdown

import (
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func linked(to string) string {
	return `<a href="` + to + `" target="_blank" rel="noreferrer">` + to + "</a>"
}

func TestWhatAModelWrites(t *testing.T) {
	for written, want := range map[string]string{
		"**Done**, `a<b` ~~no~~":  "<p><strong>Done</strong>, <code>a&lt;b</code> <del>no</del></p>",
		"One\r\ntwo":              "<p>One<br>two</p>",
		"### Steps\n1. Pack":      `<p class="title">Steps</p><ol><li>Pack</li></ol>`,
		"```go\n<i>\n```":         `<pre><code class="language-go">&lt;i&gt;</code></pre>`,
		"||b|\n|-|-:|\n|1|2|":     `<table><thead><tr><td></td><th class="right">b</th></tr></thead><tbody><tr><td>1</td><td class="right">2</td></tr></tbody></table>`,
		"<div>\n<b>x</b><!--y-->": "<p>&lt;div&gt;<br>&lt;b&gt;x&lt;/b&gt;&lt;!--y--&gt;</p>",
		"[hidden]: /words":        "<p>[hidden]: /words</p>",
		"a\u202eb &#x202e; \x1b":  `<p>a\u202eb \u202e \u001b</p>`,

		"[https://bank.example](https://other.example/a)": "<p>https://bank.example (" + linked("https://other.example/a") + ")</p>",
		"[https://a.example](https://a.example)":          "<p>" + linked("https://a.example") + "</p>",
		"<https://a.example?b&c> <ada@a.example>":         "<p>" + linked("https://a.example?b&amp;c") + " " + linked("mailto:ada@a.example") + "</p>",
		"[a](https://b\u0430nk.example)":                  "<p>a (" + linked("https://b%D0%B0nk.example") + ")</p>",
		"![chart](https://a.example/c.png)":               `<p><span class="image">Image, not loaded:</span> chart (` + linked("https://a.example/c.png") + ")</p>",
		"[a](https://bank.example@other.example)":         "<p>a (<code>https://bank.example@other.example</code>)</p>",
		"[a](java&#115;cript:x) <data:text/html,x>":       "<p>a (<code>javascript:x</code>) <code>data:text/html,x</code></p>",
		"[a](/sign-out) [b](//a.example) [c](https:/d)":   "<p>a (<code>/sign-out</code>) b (<code>//a.example</code>) c (<code>https:/d</code>)</p>",
	} {
		assert.Equal(t, want, strings.ReplaceAll(string(HTML(written)), "\n", ""), written)
	}
}

func TestWhatIsTooLargeOrTooDeepIsLeftAsItIs(t *testing.T) {
	assert.NotEmpty(t, HTML(strings.Repeat("- **Order** `4711`: two pairs of shoes, sent on Monday\n", 500)))
	for name, written := range map[string]string{
		"bytes": strings.Repeat("a", maxBytes+1), "lines": strings.Repeat("a\n", maxLines+1), "marks": strings.Repeat("[a](", maxMarks),
		"columns": strings.Repeat("|a", 100), "indent": strings.Repeat("- ", 5000) + "a", "depth": strings.Repeat(">", maxDepth) + "a",
	} {
		assert.Empty(t, HTML(written), name)
	}
}

func TestNoMixtureMakesAnotherElement(t *testing.T) {
	pieces := strings.Split("[ ] ( ) ![ ]( < > \" ' ` ``` * _ ~~ | - # \\ \n \t & &#60; &#x202e; \u202e @ a https://a.example javascript:x <img onerror=x <script>", " ")
	pieces = append(pieces, " ", "\n|-|-|\n", "[a](https://a.example")
	plain := regexp.MustCompile(`</?(p|em|strong|del|code|pre|ul|ol|li|br|hr|blockquote|table|thead|tbody|tr|th|td|span)( (class|start)="[^"<>]*")?>`)
	anchors := regexp.MustCompile(`<a href="((?:https?|mailto):[^"<>]*)" target="_blank" rel="noreferrer">([^<>]*)</a>`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var written strings.Builder
		for range random.IntN(16) {
			written.WriteString(pieces[random.IntN(len(pieces))])
		}
		shown := string(HTML(written.String()))
		for _, match := range anchors.FindAllStringSubmatch(shown, -1) {
			require.Equal(t, html.UnescapeString(match[1]), html.UnescapeString(match[2]), written.String())
		}
		rest := plain.ReplaceAllString(anchors.ReplaceAllString(shown, ""), "")
		require.False(t, strings.ContainsAny(rest, "<>\u202e"), "%q gives %q", written.String(), shown)
	}
}

// BenchmarkCostliest has the texts within the limits that take the parser longest.
func BenchmarkCostliest(b *testing.B) {
	tail := strings.Repeat("a", maxBytes/2)
	for name, written := range map[string]string{
		"links":    strings.Repeat("[a](", maxMarks/2) + tail,
		"emphasis": strings.Repeat("a* _a ", maxMarks/2) + tail,
		"tags":     strings.Repeat("<a", maxMarks) + tail,
		"table":    strings.Repeat("|a", maxColumns) + "\n" + strings.Repeat("|-", maxColumns) + strings.Repeat("\na", maxLines-1),
		"lists":    strings.Repeat(strings.Repeat("- ", maxIndent/2)+"a\n", 300),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				HTML(written)
			}
		})
	}
}
