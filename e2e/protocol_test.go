package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/scripted"
)

// The transcripts are what workers in other languages rely on, so this test
// uses nothing from contracts: a change there must not change both sides at once.
// docs/worker-protocol.md explains their notation.
func TestProtocolTranscripts(t *testing.T) {
	w := start(t, allowAll, scripted.AsTold)
	conn, err := nats.Connect(w.NATS)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	files, err := filepath.Glob("testdata/protocol/v1/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			transcript, err := os.ReadFile(file)
			require.NoError(t, err)
			r := replay{t: t, w: w, conn: conn, known: map[string]string{}}
			for line := range strings.Lines(string(transcript)) {
				if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
					t.Log(line)
					r.play(line)
				}
			}
		})
	}
}

// replay plays a worker, and the API's caller.
type replay struct {
	t    *testing.T
	w    *world
	conn *nats.Conn

	known  map[string]string
	answer []byte
	offer  *nats.Msg
}

var placeholder = regexp.MustCompile(`<\w+>`)

func (r *replay) play(line string) {
	for name, value := range r.known {
		line = strings.ReplaceAll(line, name, value)
	}
	switch word, rest := firstWord(line); word {
	case "send":
		r.send(firstWord(rest))
	case "reply":
		require.NoError(r.t, r.offer.Respond([]byte(rest)))
	case "GET", "POST":
		path, body := firstWord(rest)
		r.request(word, path, body)
	case "is", "has":
		want, got := r.decode([]byte(rest)), r.decode(r.answer)
		require.Equal(r.t, want, r.mask(want, got, word == "has"), "the answer was %s", r.answer)
	default:
		r.t.Fatalf("no line starts with %q", word)
	}
}

func firstWord(line string) (word, rest string) {
	word, rest, _ = strings.Cut(line, " ")
	return word, strings.TrimSpace(rest)
}

func (r *replay) send(subject, body string) {
	answer, err := r.conn.RequestWithContext(r.w.ctx, subject, []byte(body))
	require.NoError(r.t, err)
	if r.answer = answer.Data; answer.Reply != "" {
		r.offer = answer
	}
}

func (r *replay) request(method, path, body string) {
	request, err := http.NewRequestWithContext(r.w.ctx, method, r.w.API+strings.TrimPrefix(path, r.w.API), strings.NewReader(body))
	require.NoError(r.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(r.t, err)
	defer response.Body.Close()
	r.answer, err = io.ReadAll(response.Body)
	require.NoError(r.t, err)
	require.Less(r.t, response.StatusCode, http.StatusBadRequest, "%s", r.answer)
}

func (r *replay) decode(text []byte) (value any) {
	require.NoError(r.t, json.Unmarshal(text, &value), "%s", text)
	return value
}

// mask returns got without what want leaves open, and learns the values of want's placeholders.
func (r *replay) mask(want, got any, partly bool) any {
	switch want := want.(type) {
	case string:
		if want == "<>" {
			return want
		}
		if text, ok := got.(string); ok && want != "" && placeholder.FindString(want) == want {
			r.known[want] = text
			return want
		}
	case []any:
		items, _ := got.([]any)
		for i := range min(len(want), len(items)) {
			items[i] = r.mask(want[i], items[i], partly)
		}
	case map[string]any:
		members, _ := got.(map[string]any)
		for key, member := range members {
			if wanted, ok := want[key]; ok {
				members[key] = r.mask(wanted, member, partly)
			} else if partly {
				delete(members, key)
			}
		}
	}
	return got
}
