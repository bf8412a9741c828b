package configfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/jsonx"
)

// maxReferences bounds those of one value that are worked out.
const maxReferences = 50

// Filled works out what the variables of a file's text must have been, for it to give a value. It leaves out those that it cannot be sure of.
func Filled(source string, value any) map[string]string {
	var written, filled any
	if jsonx.Unmarshal(AsWritten(source), &written) != nil || jsonx.Unmarshal(jsonx.Must(value), &filled) != nil {
		return nil
	}
	found, variables := candidates{}, map[string]string{}
	found.compare(written, filled)
	for name, values := range found {
		if values = slices.Compact(values); len(values) == 1 {
			variables[name] = values[0]
		}
	}
	return variables
}

// candidates has what each use of a variable says that it was.
type candidates map[string][]string

func (c candidates) compare(written, filled any) {
	switch written := written.(type) {
	case map[string]any:
		members, _ := filled.(map[string]any)
		for key, member := range written {
			c.compare(member, members[key])
		}
	case []any:
		if items, _ := filled.([]any); len(items) == len(written) {
			for i, item := range written {
				c.compare(item, items[i])
			}
		}
	case string:
		switch filled.(type) {
		case nil, map[string]any, []any:
		default:
			c.match(written, fmt.Sprint(filled))
		}
	}
}

func (c candidates) match(written, filled string) {
	var references, between []string
	fixed, from := "", 0
	for _, at := range variable.FindAllStringIndex(written, -1) {
		reference := written[at[0]:at[1]]
		if fixed, from = fixed+written[from:at[0]], at[1]; strings.HasPrefix(reference, "$$") {
			fixed += reference[1:]
			continue
		}
		references, between, fixed = append(references, reference), append(between, regexp.QuoteMeta(fixed)), ""
	}
	if len(references) == 0 || len(references) > maxReferences {
		return
	}
	between = append(between, regexp.QuoteMeta(fixed+written[from:]))
	find := func(gap string) []string {
		pattern, err := regexp.Compile("(?s)^" + strings.Join(between, gap) + "$")
		if err != nil {
			return nil
		}
		return pattern.FindStringSubmatch(filled)
	}
	values := find("(.*)")
	if values == nil || !slices.Equal(values, find("(.*?)")) {
		return
	}
	for i, reference := range references {
		name, fallback, hasFallback := strings.Cut(reference[len("${"):len(reference)-1], ":-")
		if !hasFallback || values[i+1] != fallback {
			c[name] = append(c[name], values[i+1])
		}
	}
}
