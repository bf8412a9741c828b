package e2e

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

func TestAnErasedUserLeavesWhoApprovedAndStillVerifies(t *testing.T) {
	w := startFinance(t, "")
	w.env = []string{"CALLYARD_KEY=root"}
	const user = "zoë/PRIVATE"
	done, open := w.submitFor(user, `refund {"amount":5,"iban":"PRIVATE"}`), w.submitFor(user, `refund {"amount":6,"iban":"PRIVATE"}`)
	w.vote("clerk", w.request(done).ID, api.Decision{Decision: api.Approve, Comment: "PRIVATE"})
	w.output(done)
	w.request(open)
	other := w.submitFor("someone", "Hello")
	w.output(other)

	assert.Equal(t, 2, strings.Count(w.cli("export", user), `{"task":{`))
	assert.Contains(t, w.cli("erase", "--user", user), "2")
	assert.Empty(t, all(w, w.Export(w.ctx, user)))
	assert.Empty(t, all(w, w.Requests(w.ctx, client.RequestFilter{})))
	assert.True(t, w.reaches(open, api.Cancelled).Erased)
	_, err := w.Send(w.ctx, done, api.NewMessage{Input: "Hello"})
	assert.ErrorIs(t, err, contracts.Conflict)
	w.cli("show", done)
	files, _ := filepath.Glob(w.data + "/callyard.db*")
	require.NotEmpty(t, files)
	for _, file := range files {
		content, _ := os.ReadFile(file)
		assert.False(t, bytes.Contains(content, []byte("PRIVATE")), file)
	}

	var entry api.AuditEntry
	require.NoError(t, json.Unmarshal([]byte(w.cli("audit", "--person", "clerk", "--tool", "refund", "--agent", "a", "--since", "1h")), &entry))
	assert.Equal(t, api.Approve, entry.Event.Data.(*api.DecisionMade).Decision)
	assert.Empty(t, w.cli("audit", "--until", "1h"))
	assert.Contains(t, w.cli("audit", "verify"), "3 tasks verify")

	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: w.data + "/callyard.db", RawQuery: "_pragma=busy_timeout(10000)"}).String())
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(`UPDATE events SET doc = replace(replace(doc, 'clerk', 'cfo'), 'Hello', 'Hullo')`)
	require.NoError(t, err)
	code, output := w.finish("callyard", "--server", w.API, "audit", "verify")
	assert.Equal(t, 1, code)
	assert.Contains(t, output, fmt.Sprintf("%s: event %d was altered", done, entry.Event.Seq))
	assert.Contains(t, output, other+": event 1 was altered")
}

func TestWebhooksAreSignedMaskedAndOutliveARestart(t *testing.T) {
	key := []byte(strings.Repeat("k", 32))
	var up atomic.Bool
	posts := make(chan hit, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !up.Load() {
			out.WriteHeader(http.StatusServiceUnavailable)
		}
		posts <- hit{body: string(body), header: r.Header}
	}))
	t.Cleanup(receiver.Close)
	w := startFinance(t, fmt.Sprintf("public_url: https://yard.example/\nwebhooks: [{url: %q, secret: whsec_%s}]", receiver.URL, base64.StdEncoding.EncodeToString(key)))
	task := w.submitFor("", `refund {"amount":5,"iban":"DE02"}`)
	first := receive(w, posts)
	w.logged(w.Process, "a webhook failed")
	w.Kill()
	up.Store(true)
	w.boot()

	again := receive(w, posts)
	id := again.header.Get("webhook-id")
	assert.Equal(t, first.header.Get("webhook-id"), id)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + again.header.Get("webhook-timestamp") + "." + again.body))
	assert.Equal(t, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)), again.header.Get("webhook-signature"))
	assert.Contains(t, again.body, "Refund 5 EUR to [masked]")
	assert.NotContains(t, again.body, "DE02")
	assert.Contains(t, again.body, "https://yard.example/requests/"+w.request(task).ID)

	w.decide(w.request(task).ID, approve)
	for post := again; !strings.Contains(post.body, `"type":"task.completed"`); {
		post = receive(w, posts)
	}
}
