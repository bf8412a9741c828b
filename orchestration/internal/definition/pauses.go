package definition

import (
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/glob"
)

// WithPauses returns the set while the given pauses hold.
func (s Set) WithPauses(pauses []api.Pause) Set {
	s.pauses = map[string][]api.Pause{}
	for _, pause := range pauses {
		s.pauses[pause.Tenant] = append(s.pauses[pause.Tenant], pause)
	}
	return s
}

// Pauses returns those that hold for a tenant: those of all tenants and then its own, each oldest first.
func (s Set) Pauses(tenant string) []api.Pause {
	if tenant == "" || s.pauses[tenant] == nil {
		return s.pauses[""]
	}
	return slices.Concat(s.pauses[""], s.pauses[tenant])
}

// PauseOf returns the first of those that holds an agent's calls to any of the tools, or nil.
func (s Set) PauseOf(tenant, agent string, tools ...string) *api.Pause {
	for _, pause := range s.Pauses(tenant) {
		namesTool := len(pause.Tools) == 0 || slices.ContainsFunc(tools, func(tool string) bool { return glob.Any(pause.Tools, tool) })
		if namesTool && (len(pause.Agents) == 0 || agent != "" && glob.Any(pause.Agents, agent)) {
			return &pause
		}
	}
	return nil
}

// EveryPause returns those of all tenants and of each, in no order.
func (s Set) EveryPause() (pauses []api.Pause) {
	for _, some := range s.pauses {
		pauses = append(pauses, some...)
	}
	return pauses
}
