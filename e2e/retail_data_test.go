package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// retailData is what the replay needs of a db.json.
type retailData struct {
	Products map[string]retailProduct
	Users    map[string]retailUser
	Orders   map[string]retailOrder
}

type retailProduct struct{ Variants map[string]retailVariant }

type retailVariant struct {
	Available bool
	Price     float64
}

type retailUser struct {
	Email   string
	Orders  []string
	Methods map[string]retailMethod `json:"payment_methods"`
}

type retailMethod struct{ Balance *float64 }

type retailOrder struct {
	User   string `json:"user_id"`
	Status string
	Items  []retailItem
	Paid   []struct {
		Amount float64
		Method string `json:"payment_method_id"`
	} `json:"payment_history"`
}

type retailItem struct {
	ID      string `json:"item_id"`
	Product string `json:"product_id"`
	Price   float64
}

type retailTask struct {
	ID       string
	Scenario struct{ Instructions map[string]string } `json:"user_scenario"`
	Criteria struct{ Actions []retailAction }         `json:"evaluation_criteria"`
}

type retailAction struct {
	Name      string
	Arguments map[string]any
}

func (a retailAction) isWrite() bool {
	verb, _, _ := strings.Cut(a.Name, "_")
	return slices.Contains([]string{"cancel", "modify", "return", "exchange"}, verb)
}

func (a retailAction) text(argument string) string {
	text, _ := a.Arguments[argument].(string)
	return text
}

func (a retailAction) list(argument string) (ids []string) {
	_ = json.Unmarshal(jsonx.Must(a.Arguments[argument]), &ids) // an absent one is empty
	return ids
}

func (a retailAction) with(argument string, value any) retailAction {
	a.Arguments = maps.Clone(a.Arguments)
	a.Arguments[argument] = value
	return a
}

func (a retailAction) call() scripted.Call {
	return scripted.Call{Name: a.Name, Arguments: string(jsonx.Must(a.Arguments))}
}

// customerOf is "" for a task whose actions name nobody.
func (d retailData) customerOf(task retailTask) string {
	for _, a := range task.Criteria.Actions {
		if id := a.text("user_id") + d.Orders[a.text("order_id")].User; id != "" {
			return id
		}
	}
	return ""
}

// firstKey returns the lowest key that fits, or "".
func firstKey[V any](of map[string]V, fits func(string, V) bool) string {
	for _, key := range slices.Sorted(maps.Keys(of)) {
		if fits(key, of[key]) {
			return key
		}
	}
	return ""
}
