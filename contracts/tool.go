package contracts

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Effect says what running a tool does to the world, and so what Callyard may repeat.
type Effect string

const (
	// Read changes nothing.
	Read Effect = "read"
	// Idempotent changes something, and is safe to repeat with the same call id.
	Idempotent Effect = "idempotent"
	// Write is not safe to repeat. It is the default.
	Write Effect = "write"
)

// Limits that the orchestrator and the workers share.
const (
	MaxArgumentBytes = 512 << 10
	// MaxResultBytes counts the content of a string, and the JSON text of any other value.
	MaxResultBytes = 16 << 20
)

// Tool is the definition that a worker registers. Zero fields take their defaults.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters" doc:"JSON Schema of the arguments."`
	Effect      Effect          `json:"effect" enum:"read,idempotent,write"`
	// Summary is what an approver reads; {name} stands for an argument.
	Summary        string   `json:"summary,omitempty"`
	Untrusted      bool     `json:"untrusted,omitempty" doc:"Its results may hold a stranger's words, as a web page does."`
	Sensitive      []string `json:"sensitive,omitempty" doc:"The arguments that are masked in logs, spans and webhooks."`
	Timeout        Millis   `json:"timeout_ms,omitempty" doc:"How long one attempt may run."`
	QueueTimeout   Millis   `json:"queue_timeout_ms,omitempty" doc:"How long an attempt may wait for a worker."`
	Attempts       int      `json:"attempts,omitempty"`
	Backoff        Millis   `json:"backoff_ms,omitempty" doc:"The wait before the second attempt. It doubles each time."`
	MaxConcurrent  int      `json:"max_concurrent,omitempty" doc:"Calls at once, across all workers."`
	CallsPerSecond float64  `json:"calls_per_second,omitempty" doc:"Starts a second, across all workers."`

	Connection string `json:"connection,omitempty" doc:"It runs with the user's own token for this outside service."`

	Callback *Callback `json:"callback,omitempty"`
	// MayAccept lets lint point out a missing Callback.
	MayAccept bool   `json:"may_accept,omitempty" doc:"Its service declares that it may answer 202."`
	Shorten   string `json:"shorten,omitempty" doc:"CEL over result and args: what a model reads in place of the result."`
}

const (
	maxNameLength = 128
	// maxTokenBytes fits the name of a NATS consumer.
	maxTokenBytes = 240
)

// ValidToolName reports whether a tool may have the name. The characters of globs are kept for those.
func ValidToolName(name string) bool {
	unfit := func(r rune) bool {
		return !unicode.IsPrint(r) || r == utf8.RuneError || strings.ContainsRune(`*?[\`, r)
	}
	return name != "" && len(name) <= maxNameLength && len(Token(name)) <= maxTokenBytes && !strings.ContainsFunc(name, unfit)
}

var unfitForSubjects = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)

// Token is a tool's name in subjects, and the name of its consumer. Each byte but letters, digits, _ and - is written %XX.
func Token(tool string) string {
	return unfitForSubjects.ReplaceAllStringFunc(tool, func(unfit string) (escaped string) {
		for _, b := range []byte(unfit) {
			escaped += fmt.Sprintf("%%%02X", b)
		}
		return escaped
	})
}

// Millis is a duration on the wire.
type Millis int64

// ToMillis converts d, rounding up so that a short duration does not become none.
func ToMillis(d time.Duration) Millis {
	if d < 0 {
		return -ToMillis(-d)
	}
	return Millis((d + time.Millisecond - 1) / time.Millisecond)
}

// Duration converts m.
func (m Millis) Duration() time.Duration { return time.Duration(m) * time.Millisecond }
