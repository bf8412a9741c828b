package ruleset

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts/api"
)

// CheckFact refuses a name that no rule has for a fact, since its result would go unread.
func (s Set) CheckFact(name string) error { return checkName("fact", name, s.factNames) }

var plainNumber = regexp.MustCompile(`^\d{1,100}(\.\d{1,100})?$`)

// GivenTotal reads what somebody says that a total stands at.
func (s Set) GivenTotal(name string, value json.RawMessage) (decimal.Decimal, error) {
	var names []string
	for _, total := range s.Totals {
		names = append(names, total.Name)
	}
	if err := checkName("total", name, names); err != nil {
		return decimal.Zero, err
	}
	if !plainNumber.MatchString(api.Text(value)) {
		return decimal.Zero, fmt.Errorf("a total is a number from 0 up, such as 120.50, and not %s", Short(value))
	}
	return decimal.NewFromString(api.Text(value))
}

func checkName(kind, name string, names []string) error {
	switch {
	case slices.Contains(names, name):
		return nil
	case len(names) == 0:
		return fmt.Errorf("the rules have no %ss", kind)
	}
	return fmt.Errorf("the rules have no %s %q; they have %s", kind, Short(name), Short(strings.Join(names, ", ")))
}
