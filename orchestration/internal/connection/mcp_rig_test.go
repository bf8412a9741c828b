package connection

import (
	"net/http"
	"net/url"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/oauthmcp"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/record"
)

// mcpRig is the connection notes on a real record, with a test double for its MCP server and authorization server.
type mcpRig struct {
	*Service
	t      *testing.T
	double *oauthmcp.Server
	config Config
}

var (
	mcpAdmin   = access.Principal{Name: "ann", Roles: []string{"admin"}}
	mcpBrowser = Browser{Secret: "cookie", SignedIn: func() (access.Principal, error) { return mcpAdmin, nil }}
	annsNotes  = Account{User: "ann", Name: "notes"}
)

func newMCPRig(t *testing.T, metadata map[string]any) *mcpRig {
	t.Parallel()
	store, err := record.Open(t.Context(), "sqlite:"+filepath.Join(t.TempDir(), "callyard.db"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	double := oauthmcp.Start(t, http.NotFoundHandler())
	double.ChangeMetadata(metadata)
	r := &mcpRig{Service: &Service{record: store}, t: t, double: double, config: Config{MCP: double.URL}}
	return r.replica("first")
}

// replica returns another on the same record, which has discovered nothing yet.
func (r *mcpRig) replica(keys ...string) *mcpRig {
	service, err := New(Configs{"notes": r.config}, keys, r.record, "https://yard.invalid", func([]delivery.Delivery) {})
	require.NoError(r.t, err)
	return &mcpRig{service, r.t, r.double, r.config}
}

func (r *mcpRig) begin() (string, error) {
	made, err := r.Link(r.t.Context(), mcpAdmin, annsNotes)
	require.NoError(r.t, err)
	return r.Begin(r.t.Context(), filepath.Base(made.Link), mcpBrowser)
}

// answer is the query with which the authorization server sends ann back.
func (r *mcpRig) answer() url.Values {
	page, err := r.begin()
	require.NoError(r.t, err)
	return r.double.Consent(page).Query()
}

func (r *mcpRig) comeBack(answer url.Values) error {
	_, err := r.Return(r.t.Context(), "notes", answer, mcpBrowser)
	return err
}

// renew has ann's token refreshed, and returns what a call then gets.
func (r *mcpRig) renew() error {
	old, err := r.Token(r.t.Context(), annsNotes, Attempt{Timeout: time.Second, QueuedSince: time.Now()})
	require.NoError(r.t, err)
	require.NoError(r.t, r.Refused(r.t.Context(), annsNotes, old.Version))
	_, err = r.Token(r.t.Context(), annsNotes, Attempt{Timeout: time.Second, QueuedSince: time.Now()})
	require.ErrorIs(r.t, err, ErrRefreshing)
	r.Wait()
	_, err = r.Token(r.t.Context(), annsNotes, Attempt{Timeout: time.Second, QueuedSince: time.Now()})
	return err
}
