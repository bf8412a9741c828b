package e2e

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync/atomic"

	"callyard.dev/callyard/internal/testbed/programs"
)

// behindOneAddress starts two replicas on PostgreSQL, which take the requests to w.API in turn. file is told that address.
func behindOneAddress(w *world, file func(address string) string) *cluster {
	c, replicas := newCluster(w, 1), []string{programs.FreeAddress(w.t), programs.FreeAddress(w.t)}
	var turn atomic.Uint64
	w.API = w.serve(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: replicas[turn.Add(1)%2]})
			r.Out.Host = r.In.Host
		},
		ErrorHandler: func(out http.ResponseWriter, _ *http.Request, _ error) { out.WriteHeader(http.StatusBadGateway) },
	})
	w.Server = w.API
	w.configure("public_url: " + w.API + "\nmodels: {default: {base_url: MODEL, model: scripted}}\n" + file(w.API))
	for _, address := range replicas {
		c.directReplica("http://" + address)
	}
	return c
}
