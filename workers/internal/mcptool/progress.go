package mcptool

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"

	"callyard.dev/callyard/workers/internal/engine"
)

// progress is a server's word of how far a call has come.
type progress struct {
	ProgressToken   string
	Message         string
	Progress, Total float64
}

func (p progress) String() string {
	if p.Total == 0 {
		return cmp.Or(p.Message, fmt.Sprintf("%.12g so far", p.Progress))
	}
	share := fmt.Sprintf("%.12g of %.12g", p.Progress, p.Total)
	if p.Message == "" {
		return share
	}
	return p.Message + " (" + share + ")"
}

// followProgress returns a token under which the server's word becomes the progress of the context's call, until stop.
func (s *server) followProgress(ctx context.Context, session *session) (token string, stop func()) {
	token = rand.Text()
	session.progress.Store(token, func(p progress) { engine.ReportProgress(ctx, s.secrets.Hide(p.String())) })
	return token, func() { session.progress.Delete(token) }
}

func (s *session) progressed(params json.RawMessage) {
	var p progress
	if json.Unmarshal(params, &p) != nil {
		return
	}
	if report, followed := s.progress.Load(p.ProgressToken); followed {
		report.(func(progress))(p)
	}
}
