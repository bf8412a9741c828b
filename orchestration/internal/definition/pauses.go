package definition

import (
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/glob"
)

// WithPauses returns the set while the given pauses hold.
func (s Set) WithPauses(pauses []api.Pause) Set {
	s.pauses = pauses
	return s
}

// Pauses returns those that hold, oldest first.
func (s Set) Pauses() []api.Pause { return s.pauses }

// PauseOf returns the oldest pause of an agent's calls to any of the tools, or nil.
func (s Set) PauseOf(agent string, tools ...string) *api.Pause {
	for _, pause := range s.pauses {
		namesTool := len(pause.Tools) == 0 || slices.ContainsFunc(tools, func(tool string) bool { return glob.Any(pause.Tools, tool) })
		if namesTool && (len(pause.Agents) == 0 || agent != "" && glob.Any(pause.Agents, agent)) {
			return &pause
		}
	}
	return nil
}
