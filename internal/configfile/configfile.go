// Package configfile reads the YAML and JSON files that people write. It is
// strict, and every fault names its line.
package configfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// File is a decoded file, kept to place the faults that its reader finds.
type File struct {
	// Strict makes each warning a fault. A reader sets it from the file's own strict key.
	Strict bool

	name     string
	lines    []string
	root     ast.Node
	aliases  map[*ast.AliasNode]ast.Node
	faults   []fault
	warnings []fault

	comments  map[*token.Token]string
	fallbacks []fallback
	workBytes int
	// partial says that the file may have sections which its reader does not know.
	partial bool
}

// Load decodes the file into v, whose fields have json tags. ${NAME} and
// ${NAME:-fallback} in a value are read from the environment; $${NAME} is the text ${NAME}.
func Load(name string, v any) (*File, error) { return readAndDecode(name, v, From(os.LookupEnv)) }

// Inspect is Load for a reader that has no business with the file's secrets:
// a value that names a variable which is not set stays as it is written.
func Inspect(name string, v any) (*File, error) {
	return readAndDecode(name, v, func(text string) (string, error) {
		if expanded, err := From(os.LookupEnv)(text); err == nil {
			return expanded, nil
		}
		return text, nil
	})
}

func readAndDecode(name string, v any, expand Expander) (*File, error) {
	source, err := Read(name)
	if err != nil {
		return nil, err
	}
	return Decode(name, source, v, expand)
}

// Decode is Load for a file's text.
func Decode(name, source string, v any, expand Expander) (*File, error) {
	f, err := parse(name, source)
	if err != nil {
		return nil, err
	}
	return f.decode(v, expand)
}

// LoadSections is Load for the top-level keys that v has. Other sections are not read, so their variables need not be set.
func LoadSections(name string, v any) (*File, error) {
	source, err := Read(name)
	if err != nil {
		return nil, err
	}
	f, err := parse(name, source)
	if err != nil {
		return nil, err
	}
	f.partial = true
	return f.decode(v, From(os.LookupEnv))
}

func (f *File) decode(v any, expand Expander) (*File, error) {
	ast.Walk(linker{f, map[string]ast.Node{}}, f.root)
	c := newConverter(f, expand)
	c.value(f.root, reflect.TypeOf(v))
	if err := f.Err(); err != nil {
		return nil, err
	}
	if err := jsonx.Unmarshal(c.out, v); err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return f, nil
}

// Read returns a file's text. It may be a pipe, whose size is known only by reading it.
func Read(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return "", err
	}
	if len(raw) > maxBytes {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", name, maxBytes>>20)
	}
	source, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(raw))
	return source, err
}

const secondDocument = "a second document starts here; a file holds one, so remove the --- or split the file"

func parse(name, source string) (*File, error) {
	f := &File{name: name, aliases: map[*ast.AliasNode]ast.Node{}}
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\uFEFF"), "\r\n", "\n")
	f.lines = strings.Split(source, "\n")
	if before, _, found := strings.Cut(source, "\uFFFD"); found {
		return nil, f.at(strings.Count(before, "\n")+1, "this is not UTF-8; save the file as UTF-8")
	}
	if strings.Contains(text.Head(source, 2), "\x00") {
		return nil, f.at(1, "this is not UTF-8, and has no byte order mark; save the file as UTF-8")
	}
	tokens, excess := scan(source)
	if excess != nil {
		return nil, f.at(excess.line, excess.message)
	}
	f.comments = closeComments(tokens)
	tree, refusal := parseTokens(tokens)
	if refusal != nil {
		cause := explain(source, *refusal)
		return nil, f.at(cause.line, cause.message)
	}
	for _, doc := range tree.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if f.root != nil {
			return nil, f.at(line(doc.Body), secondDocument)
		}
		f.root = doc.Body
	}
	if f.root == nil {
		return nil, fmt.Errorf("%s is empty", name)
	}
	return f, nil
}

// parseTokens uses goccy/go-yaml, because yaml/v3 refuses JSON's escapes \/ and \ud83d\udc5f, and puts some faults on the wrong line.
// Its refusal is in the parser's words.
func parseTokens(tokens token.Tokens) (tree *ast.File, refusal *fault) {
	for i := 1; i < len(tokens); i++ {
		tokens[i-1].Next, tokens[i].Prev = tokens[i], tokens[i-1]
	}
	tree, err := parser.Parse(tokens, 0)
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		return nil, &fault{located.GetToken().Position.Line, located.GetMessage()}
	} else if err != nil {
		return nil, &fault{tokens[len(tokens)-1].Position.Line, err.Error()}
	}
	return tree, nil
}
