package lifecycle_test

import (
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
)

// connections are those of the scripts' file.
var connections = map[string]definition.Connection{
	"calendar": {Tools: policy.Patterns{"cal_*"}, Expires: time.Hour, HasLink: true},
	"crm":      {Tools: policy.Patterns{"crm_*"}, Expires: time.Hour},
}

// changeConnections is [script.changeWorld] for the scripts about connections.
func (s *script) changeConnections(verb, rest string) (taken bool) {
	switch verb {
	case "tool": // YAML
		tool := decoded[contracts.Tool](s.t, rest)
		s.define(definition.KindTool, tool.Name, tool)
	case "playbook": // YAML
		book := decoded[playbook.Playbook](s.t, rest)
		s.define(definition.KindPlaybook, book.Name, book)
	case "connect": // CONNECTION
		s.connected = append(s.connected, rest)
	case "revoke": // CONNECTION
		s.connected = slices.DeleteFunc(s.connected, func(name string) bool { return name == rest })
	default:
		return false
	}
	return true
}

// toolToCall also finds one that the script has added.
func (s *script) toolToCall(name string) (definition.Tool, error) {
	if tool, err := inForce.PlaybookOrTool(name); err == nil {
		return tool, nil
	}
	return s.inForce.Tool(name)
}
