// Package oauthprovider is a test double for a service at which users have accounts: its OAuth server and its API, on loopback.
//
// It is as strict as the strictest real ones. It checks PKCE, the client and the redirect URI, takes each code once,
// rotates refresh tokens, and ends a grant whose old refresh token comes again.
package oauthprovider

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"
)

const (
	// Marker is in every token and code, so that a test can search for them.
	Marker = "PLANTED"

	clientID, clientSecret = "callyard", "client-secret"
)

// Provider serves until its test ends.
type Provider struct {
	URL string

	mu                     sync.Mutex
	codes                  map[string]code
	access, refresh        map[string]*grant
	refreshes, revocations int
	intercept              func(http.ResponseWriter, *http.Request) (answered bool)
}

type code struct{ account, challenge, redirect string }

type grant struct {
	account, access, refresh string
	ended                    bool
}

// Start serves /authorize, /token and /revoke. /api answers with the account of a valid access token, and with that token.
func Start(t testing.TB) *Provider {
	p := &Provider{codes: map[string]code{}, access: map[string]*grant{}, refresh: map[string]*grant{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /authorize", p.authorize)
	mux.HandleFunc("POST /token", p.forClient(p.token))
	mux.HandleFunc("POST /revoke", p.forClient(p.revoke))
	mux.HandleFunc("/api", func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if account := p.AccountOf(token); account != "" {
			answer(w, http.StatusOK, map[string]any{"account": account, "echo": token})
		} else {
			answer(w, http.StatusUnauthorized, map[string]any{"error": "invalid_token", "echo": token})
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// Keys are those of a connection to the provider, for a YAML flow mapping.
func (p *Provider) Keys() string {
	return fmt.Sprintf("auth_url: '%[1]s/authorize', token_url: '%[1]s/token', revoke_url: '%[1]s/revoke', client_id: %s, client_secret: %s",
		p.URL, clientID, clientSecret)
}

// Grant returns tokens as a backend would have got them by itself.
func (p *Provider) Grant(account string) (access, refresh string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	g := p.rotate(&grant{account: account})
	return g.access, g.refresh
}

// AccountOf returns whose an access token is, or "" if it is not valid.
func (p *Provider) AccountOf(token string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if g := p.access[token]; g != nil && !g.ended {
		return g.account
	}
	return ""
}

// ExpireAccess ends every access token before its time.
func (p *Provider) ExpireAccess() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.access)
}

// EndGrants is what happens when the users withdraw their consent at the provider.
func (p *Provider) EndGrants() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, g := range p.refresh {
		g.ended = true
	}
}

// Counts says how many grants there are that have not ended, and how many refreshes and revocations were asked for.
func (p *Provider) Counts() (grants, refreshes, revocations int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for token, g := range p.refresh {
		if !g.ended && g.refresh == token {
			grants++
		}
	}
	return grants, p.refreshes, p.revocations
}

// Intercept sees each request to /token and /revoke first. It may hold it up, or answer it.
func (p *Provider) Intercept(intercept func(http.ResponseWriter, *http.Request) (answered bool)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.intercept = intercept
}

// authorize shows a form. The parameter account, which that sends, stands for signing in and consenting. With none, the user refuses.
func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	if q.Get("client_id") != clientID || q.Get("response_type") != "code" || q.Get("code_challenge_method") != "S256" || q.Get("code_challenge") == "" {
		http.Error(w, "this needs the client's id and PKCE", http.StatusBadRequest)
		return
	}
	if !q.Has("account") {
		_ = consentPage.Execute(w, q)
		return
	}
	back := url.Values{"state": {q.Get("state")}, "error": {"access_denied"}}
	if account := q.Get("account"); account != "" {
		back = url.Values{"state": {q.Get("state")}, "code": {mint("code")}}
		p.mu.Lock()
		p.codes[back.Get("code")] = code{account, q.Get("code_challenge"), q.Get("redirect_uri")}
		p.mu.Unlock()
	}
	http.Redirect(w, r, q.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (p *Provider) forClient(handle func(url.Values) (int, map[string]any)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		p.mu.Lock()
		intercept := p.intercept
		p.mu.Unlock()
		if intercept != nil && intercept(w, r) {
			return
		}
		if id, secret, _ := r.BasicAuth(); id != clientID || secret != clientSecret {
			answer(w, http.StatusUnauthorized, map[string]any{"error": "invalid_client"})
			return
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		status, body := handle(r.PostForm)
		answer(w, status, body)
	}
}

func (p *Provider) token(form url.Values) (int, map[string]any) {
	var g *grant
	if form.Get("grant_type") == "refresh_token" {
		p.refreshes++
		if g = p.refresh[form.Get("refresh_token")]; g != nil && g.refresh != form.Get("refresh_token") {
			g.ended = true
		}
	} else if c, known := p.codes[form.Get("code")]; known {
		delete(p.codes, form.Get("code"))
		if c.challenge == oauth2.S256ChallengeFromVerifier(form.Get("code_verifier")) && c.redirect == form.Get("redirect_uri") {
			g = &grant{account: c.account}
		}
	}
	if g == nil || g.ended {
		return http.StatusBadRequest, map[string]any{"error": "invalid_grant", "error_description": form.Encode()}
	}
	p.rotate(g)
	return http.StatusOK, map[string]any{"access_token": g.access, "refresh_token": g.refresh, "token_type": "Bearer", "expires_in": 3600}
}

func (p *Provider) revoke(form url.Values) (int, map[string]any) {
	p.revocations++
	if g := p.refresh[form.Get("token")]; g != nil && g.refresh == form.Get("token") {
		g.ended = true
	}
	return http.StatusOK, nil
}

func (p *Provider) rotate(g *grant) *grant {
	delete(p.access, g.access)
	g.access, g.refresh = mint("access"), mint("refresh")
	p.access[g.access], p.refresh[g.refresh] = g, g
	return g
}

func mint(kind string) string { return Marker + "-" + kind + "-" + rand.Text() }

func answer(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
