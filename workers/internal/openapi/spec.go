// Package openapi makes tools of the operations in an OpenAPI 3 or Swagger 2 spec.
package openapi

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/glob"
)

const (
	maxNameLength = 63
	// maxOperations is for paths that all refer to one, since those cost a spec only a few bytes each.
	maxOperations = 100_000
)

var methods = []string{"get", "head", "post", "put", "patch", "delete", "options", "trace"}

// Spec is an open spec. Its tools do not keep it in memory.
type Spec struct {
	Operations []Operation
	doc        *document
}

// Operation is a method and a path of a spec.
type Operation struct {
	// Name is the tool's, and does not depend on which operations are chosen.
	Name string
	Tags []string
	// Uploads chooses a body that has files over one that a model can write.
	Uploads bool
	// Connected says that it runs with the user's own token, in place of auth and api_key.
	Connected bool

	id, method, path string
	doc              *document
	item, node       object
	err              error
}

func newSpec(from folder, name, prefix string) (*Spec, error) {
	doc := &document{name: name, folder: from, left: maxSize}
	tree, err := doc.readTree(name)
	if err != nil {
		return nil, err
	}
	root := members(tree)
	if version := text(root["openapi"]); !strings.HasPrefix(version, "3") && !strings.HasPrefix(text(root["swagger"]), "2") {
		return nil, fmt.Errorf("%s is neither OpenAPI 3 nor Swagger 2: it has no such openapi or swagger key", name)
	}
	doc.root, doc.files, doc.swagger = root, map[string]parsedFile{name: {tree: root}}, root["openapi"] == nil
	operations, err := doc.operations()
	if err != nil {
		return nil, err
	}
	giveNames(operations, prefix)
	return &Spec{operations, doc}, nil
}

// Err says why a file that the tools so far refer to could not be fetched. Another start might not lack those tools.
func (s *Spec) Err() error {
	if s.doc.web == nil {
		return nil
	}
	return s.doc.web.err
}

func (d *document) operations() (all []Operation, err error) {
	paths, err := d.resolve(d.root["paths"])
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		if len(all) > maxOperations {
			return nil, fmt.Errorf("%s has more than %d operations", d.name, maxOperations)
		}
		item, err := d.resolve(paths[path])
		if err != nil {
			all = append(all, Operation{method: "*", path: path, err: err})
		}
		for _, method := range methods {
			if item[method] == nil {
				continue
			}
			o := Operation{method: strings.ToUpper(method), path: path, doc: d, item: item}
			o.node, o.err = d.resolve(item[method])
			o.id = text(o.node["operationId"])
			for _, tag := range items(o.node["tags"]) {
				o.Tags = append(o.Tags, text(tag))
			}
			all = append(all, o)
		}
	}
	return all, err
}

func (o Operation) String() string { return o.method + " " + o.path }

// Matches reports whether a glob matches the operationId, the tool's name, or the likes of "GET /pets/{id}".
func (o Operation) Matches(pattern string) bool {
	return slices.ContainsFunc([]string{o.id, o.Name, o.String()}, func(name string) bool {
		return name != "" && (name == pattern || glob.Match(pattern, name))
	})
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// giveNames tells apart names that are too long or the same by a hash of the
// route. With a counter, a new operation could take over another's name, and its policies.
func giveNames(operations []Operation, prefix string) {
	uses := map[string]int{}
	for i, o := range operations {
		words := func(s string) string {
			return strings.Join(strings.Fields(notInName.ReplaceAllString(s, " ")), "_")
		}
		name := prefix + cmp.Or(words(o.id), words(strings.ToLower(o.method)+" "+o.path), "root")
		if first := name[0]; first == '-' || '0' <= first && first <= '9' {
			name = "_" + name
		}
		operations[i].Name = name
		uses[name]++
	}
	for i, o := range operations {
		if uses[o.Name] > 1 || len(o.Name) > maxNameLength {
			sum := sha256.Sum256([]byte(o.String()))
			suffix := fmt.Sprintf("_%x", sum[:4])
			operations[i].Name = o.Name[:min(len(o.Name), maxNameLength-len(suffix))] + suffix
		}
	}
}
