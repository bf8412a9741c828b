package call

import (
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

const (
	maxProgressBytes = 1000
	// maxProgressEvents bounds a call's share of the record. Later reports show only in what its task waits for.
	maxProgressEvents = 1000
)

// Progress is a tool's latest word of how far a call has come.
type Progress struct {
	Text    string `json:"text,omitempty"`
	Reports int    `json:"reports,omitempty"`
}

// Progressed is such a word.
type Progressed string

func (in Progressed) apply(m *machine) error {
	said := text.Clip(text.Line(string(in)), maxProgressBytes)
	if m.State != Running && m.State != Accepted || said == m.Progress.Text {
		return nil
	}
	if m.Progress = (Progress{said, m.Progress.Reports + 1}); m.Progress.Reports <= maxProgressEvents {
		m.do(Record{&api.CallProgress{Tool: m.Tool, Text: said}})
	}
	return nil
}
