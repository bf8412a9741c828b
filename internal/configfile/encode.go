package configfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// Encode writes v as YAML for a person to edit. Decode reads it back as it was: keys in order, numbers
// digit for digit, and ${NAME} as text.
func Encode(v any) (string, error) {
	return encode(v, func(value string) (string, error) { return variable.ReplaceAllString(value, "$$$0"), nil })
}

// encode passes each text that is no key through escape.
func encode(v any, escape Expander) (string, error) {
	source, err := jsonx.Marshal(v)
	if err != nil {
		return "", err
	}
	tokens := json.NewDecoder(bytes.NewReader(source))
	tokens.UseNumber()
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(nextNode(tokens, false, escape)); err != nil {
		return "", err
	}
	// What is spelled out here stands only inside double quotes.
	return strings.ReplaceAll(text.Block(out.String()), "\uFFFD", `\ufffd`), nil
}

// nextNode reads one value of JSON that is known to be valid.
func nextNode(tokens *json.Decoder, isKey bool, escape Expander) *yaml.Node {
	switch token, _ := tokens.Token(); token := token.(type) {
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for tokens.More() {
			node.Content = append(node.Content, nextNode(tokens, token == '{' && len(node.Content)%2 == 0, escape))
		}
		_, _ = tokens.Token()
		if token == '[' && !slices.ContainsFunc(node.Content, func(item *yaml.Node) bool { return !word.MatchString(item.Value) }) {
			node.Style = yaml.FlowStyle
		}
		return node
	case string:
		if !isKey {
			token, _ = escape(token)
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: token, Style: styleOf(token)}
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}
	}
}

var (
	word = regexp.MustCompile(`^\w+$`)
	// Beyond these, the libraries that write and read YAML do not always agree.
	plainText = regexp.MustCompile(`^\pL[\pL\pN _.,;'()/@?!=<>+-]*$`)
	blockText = regexp.MustCompile(`^[\pL\pN]([^\pC\pZ\x{FFFD}]| )*(\n+ *[^\pC\pZ\x{FFFD}]([^\pC\pZ\x{FFFD}]| )*)*\n?$`)
)

func styleOf(value string) yaml.Style {
	switch {
	case plainText.MatchString(value):
		return 0
	case strings.Contains(value, "\n") && blockText.MatchString(value):
		return yaml.LiteralStyle
	}
	return yaml.DoubleQuotedStyle
}
