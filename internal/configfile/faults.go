package configfile

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"callyard.dev/callyard/internal/text"
)

const (
	maxFaults       = 50
	maxQuoteBytes   = 200
	maxMessageBytes = 2000
)

// Path leads to a value by keys and indexes.
type Path []any

// To returns the path of something below p.
func (p Path) To(steps ...any) Path { return append(p[:len(p):len(p)], steps...) }

// String writes the path as steps[0].args.to.
func (p Path) String() string {
	name := ""
	for _, step := range p {
		if index, ok := step.(int); ok {
			name += "[" + strconv.Itoa(index) + "]"
		} else {
			name += "." + text.Clip(fmt.Sprint(step), maxQuoteBytes)
		}
	}
	return strings.TrimPrefix(name, ".")
}

// Faultf notes a fault in the value at path. If the file has no such value, the line is its parent's.
func (f *File) Faultf(path Path, format string, args ...any) {
	f.note(&f.faults, nil, path, format, args...)
}

// Warnf is Faultf for something that an earlier release let pass. It refuses only a strict file.
func (f *File) Warnf(path Path, format string, args ...any) {
	f.note(&f.warnings, nil, path, format, args...)
}

// Remark returns a text with the file's name and the line of a path. It refuses no file.
func (f *File) Remark(path Path, format string, args ...any) string {
	noted := f.locate(path, format, args...)
	return f.at(noted.line, noted.message).Error()
}

// Warnings returns those noted so far in the order of their lines, each with the file's name and its line.
func (f *File) Warnings() (warnings []string) {
	if f.Strict {
		return nil
	}
	for _, err := range f.inOrder(f.warnings) {
		warnings = append(warnings, err.Error())
	}
	return warnings
}

// LogWarnings is for a file that a program starts on.
func (f *File) LogWarnings() {
	for _, warning := range f.Warnings() {
		slog.Warn(warning)
	}
}

// note puts a fault on the line of a node, or else on that of the path.
func (f *File) note(list *[]fault, node ast.Node, path Path, format string, args ...any) {
	if len(*list) >= maxFaults {
		return
	}
	noted := f.locate(path, format, args...)
	if node != nil {
		noted.line = line(node)
	}
	if !slices.Contains(*list, noted) {
		*list = append(*list, noted)
	}
}

func (f *File) locate(path Path, format string, args ...any) fault {
	message := text.Clip(strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "; "), maxMessageBytes)
	if len(path) > 0 {
		message = path.String() + ": " + message
	}
	return fault{f.Line(path), message}
}

// Line returns the line of the value at path, or of its nearest parent.
func (f *File) Line(path Path) int {
	node, at := f.root, line(f.root)
	for _, step := range path {
		var start ast.Node
		if start, node = f.descend(node, step); start != nil {
			at = line(start)
		}
	}
	return at
}

// Has reports whether the file names a path, even if it gives no value there.
func (f *File) Has(path Path) bool {
	node, start := f.root, f.root
	for _, step := range path {
		start, node = f.descend(node, step)
	}
	return start != nil
}

type fault struct {
	line    int
	message string
}

// Err returns the faults noted so far in the order of their lines, or nil.
func (f *File) Err() error {
	if f.Strict {
		return errors.Join(f.inOrder(slices.Concat(f.faults, f.warnings))...)
	}
	return errors.Join(f.inOrder(f.faults)...)
}

func (f *File) inOrder(faults []fault) (errs []error) {
	slices.SortStableFunc(faults, func(a, b fault) int { return a.line - b.line })
	for _, noted := range faults {
		errs = append(errs, f.at(noted.line, noted.message))
	}
	return errs
}

func line(node ast.Node) int { return node.GetToken().Position.Line }

func (f *File) at(line int, message string) error {
	return fmt.Errorf("%s:%d: %s", f.name, line, text.Line(message))
}
