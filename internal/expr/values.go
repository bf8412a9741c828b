package expr

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
)

const maxValueBytes = contracts.MaxResultBytes

// Reused is a variable, or a member of one, that is decoded once for any number of evaluations. Its numbers are always rounded.
type Reused struct{ decode func() any }

// Reuse takes a value that will not change.
func Reuse(value any) Reused {
	return Reused{sync.OnceValue(func() any { return native(value, rounded) })}
}

// native decodes JSON for CEL, and leaves any other value as it is.
func native(value any, number func(json.Number) any) any {
	switch value := value.(type) {
	case digitForDigit:
		return native(value.value, unrounded)
	case Reused:
		return value.decode()
	case map[string]Reused:
		members := map[string]any{}
		for name, member := range value {
			members[name] = member.decode()
		}
		return types.DefaultTypeAdapter.NativeToValue(members)
	case json.RawMessage:
		var tree any
		_ = jsonx.Unmarshal(value, &tree) // an absent value is null
		return types.DefaultTypeAdapter.NativeToValue(withNumbers(tree, number))
	case func() []string:
		set := map[string]bool{}
		for _, text := range value() {
			set[text] = true
		}
		return types.DefaultTypeAdapter.NativeToValue(set)
	case map[string]decimal.Decimal:
		members := map[string]any{}
		for name, total := range value {
			members[name] = fraction(total.Rat())
		}
		return types.DefaultTypeAdapter.NativeToValue(members)
	case map[string]json.RawMessage:
		members := map[string]any{}
		for name, member := range value {
			members[name] = native(member, number)
		}
		return types.DefaultTypeAdapter.NativeToValue(members)
	}
	return value
}

func withNumbers(value any, number func(json.Number) any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = withNumbers(member, number)
		}
	case []any:
		for i, item := range value {
			value[i] = withNumbers(item, number)
		}
	case json.Number:
		return number(value)
	}
	return value
}

// rounded gives a whole number exactly, and any other as the nearest double.
func rounded(written json.Number) any {
	if whole, err := written.Int64(); err == nil {
		return whole
	} else if large, err := strconv.ParseUint(written.String(), 10, 64); err == nil {
		return large
	} else if !strings.ContainsAny(written.String(), ".eE") {
		return types.NewErr("%s has more than 64 bits, and would be rounded", written)
	}
	double, _ := written.Float64()
	return double
}

// plain turns a result into what encoding/json writes. CEL's own conversion would make large integers strings.
func plain(value ref.Val, room *int) (_ any, err error) {
	text, _ := value.(types.String)
	if *room -= 1 + len(text); *room < 0 {
		return nil, fmt.Errorf("the value is larger than %d bytes", maxValueBytes)
	}
	switch value := nearest(value).(type) {
	case *types.Err:
		return nil, value
	case types.Null:
		return nil, nil
	case types.Bool, types.Int, types.Uint, types.Double, types.String, types.Timestamp:
		return value.Value(), nil
	case traits.Lister:
		items := []any{}
		for each := value.Iterator(); each.HasNext() == types.True && err == nil; {
			items = append(items, nil)
			items[len(items)-1], err = plain(each.Next(), room)
		}
		return items, err
	case traits.Mapper:
		members := map[string]any{}
		for each := value.Iterator(); each.HasNext() == types.True && err == nil; {
			key := each.Next()
			members[fmt.Sprint(key.Value())], err = plain(value.Get(key), room)
		}
		return members, err
	}
	return nil, fmt.Errorf("JSON has no %s", value.Type().TypeName())
}
