package orchestration

import (
	"fmt"
	"net/http"
	"net/http/pprof"

	"callyard.dev/callyard/internal/loopback"
)

// profiling is a flag of both commands. Profiles need no key, so they are served on loopback only.
type profiling struct {
	PprofListen string `placeholder:"HOST:PORT" help:"Serve Go's /debug/pprof on this loopback address."`
}

func (p profiling) serveProfiles() error {
	if p.PprofListen == "" {
		return nil
	}
	listener, err := loopback.Listen(p.PprofListen)
	if err != nil {
		return fmt.Errorf("--pprof-listen: %w", err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	go func() { _ = (&http.Server{Handler: mux, ReadHeaderTimeout: headerTimeout}).Serve(listener) }()
	return nil
}
