package expr

import (
	"fmt"
	"regexp"
	"strings"
)

var memberPath = regexp.MustCompile(`\b[a-z]+(\.\w+)+\b(\(?)`)

// missingKey is the fault of reading a member that is not there.
type missingKey struct{ error }

// withAdvice puts a fault of evaluation in an author's words, and says what to write.
func withAdvice(source string, err error) error {
	example := func(suffix string) string {
		for _, match := range memberPath.FindAllStringSubmatch(source, -1) {
			if isCall := match[2] != ""; !isCall && strings.HasSuffix(match[0], suffix) {
				return match[0]
			}
		}
		return "VALUE"
	}
	if key, missing := strings.CutPrefix(err.Error(), "no such key: "); missing {
		return fmt.Errorf("%s: %w; if it is optional, write has(%s) && … or has(%[3]s) ? … : …", source, missingKey{err}, example("."+key))
	}
	if strings.HasPrefix(err.Error(), "no such overload") {
		return fmt.Errorf("%s: the values' types do not go together, as text and a number do not; "+
			"convert them, for example write double(%s) for a number and string(%[2]s) for text", source, example(""))
	}
	return fmt.Errorf("%s: %w", source, err)
}
