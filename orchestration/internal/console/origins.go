package console

import (
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/origin"
	links "callyard.dev/callyard/orchestration/internal/link"
)

type shownOrigin struct {
	api.ArgumentOrigin
	Words, Tone string
}

var originTones = map[string]string{origin.Model: "warn", origin.Untrusted: "bad"}

// ShownOrigins have links only for a viewer who could follow them.
func (c card) ShownOrigins() (shown []shownOrigin) {
	for _, o := range c.Origins {
		if c.MayOpenTask {
			o.Link = links.Base("").Origin(c.Task, o)
		}
		shown = append(shown, shownOrigin{o, origin.InWords(o), originTones[o.Origin]})
	}
	return shown
}
