package oauthmcp

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/oauth2"
)

type client struct {
	secret    string
	redirects []string
}

// serveIssuer is strict: it wants PKCE and the resource, and takes each code and each refresh token once.
func (s *Server) serveIssuer(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch r.URL.Path {
	case "/.well-known/oauth-authorization-server":
		reply(w, http.StatusOK, s.changed(map[string]any{
			"issuer": s.Issuer, "authorization_endpoint": s.Issuer + "/authorize", "token_endpoint": s.Issuer + "/token",
			"registration_endpoint": s.Issuer + "/register", "revocation_endpoint": s.Issuer + "/revoke",
			"code_challenge_methods_supported": []string{"S256"}, "authorization_response_iss_parameter_supported": true,
			"grant_types_supported":                 []string{"authorization_code", "refresh_token", "client_credentials"},
			"token_endpoint_auth_methods_supported": []string{"none", "client_secret_basic", "client_secret_post"},
			"scopes_supported":                      []string{Scope}, "client_id_metadata_document_supported": false,
		}))
	case "/register":
		var wanted struct {
			Redirects []string `json:"redirect_uris"`
			Method    string   `json:"token_endpoint_auth_method"`
		}
		_ = json.NewDecoder(r.Body).Decode(&wanted)
		id := "client-" + rand.Text()
		made := client{redirects: wanted.Redirects}
		if wanted.Method != "none" {
			made.secret = "secret-of-" + id
		}
		s.clients[id] = made
		s.counts["register"]++
		reply(w, http.StatusCreated, map[string]any{"client_id": id, "client_secret": made.secret, "redirect_uris": wanted.Redirects})
	case "/authorize":
		s.authorize(w, r)
	case "/token":
		s.token(w, r)
	case "/revoke":
		delete(s.access, r.FormValue("token"))
		delete(s.refresh, r.FormValue("token"))
	default:
		http.NotFound(w, r)
	}
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	id, redirect := asked.Get("client_id"), asked.Get("redirect_uri")
	if id != ClientID && !slices.Contains(s.clients[id].redirects, redirect) || asked.Get("code_challenge_method") != "S256" || asked.Get("resource") != s.URL {
		reply(w, http.StatusBadRequest, map[string]any{"error": "invalid_request"})
		return
	}
	answer := url.Values{"state": {asked.Get("state")}, "iss": {s.Issuer}}
	if s.person == "" {
		answer.Set("error", "access_denied")
	} else {
		answer.Set("code", rand.Text())
		asked.Set("person", s.person)
		s.codes[answer.Get("code")] = asked
	}
	http.Redirect(w, r, redirect+"?"+answer.Encode(), http.StatusFound)
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	id, secret, _ := r.BasicAuth()
	id, secret = cmp.Or(id, r.FormValue("client_id")), cmp.Or(secret, r.FormValue("client_secret"))
	if known, ok := s.clients[id]; !ok || known.secret != secret {
		reply(w, http.StatusUnauthorized, map[string]any{"error": "invalid_client"})
		return
	}
	if r.FormValue("resource") != s.URL {
		reply(w, http.StatusBadRequest, map[string]any{"error": "invalid_target"})
		return
	}
	grant, owner := r.FormValue("grant_type"), ""
	switch grant {
	case "authorization_code":
		asked := s.codes[r.FormValue("code")]
		delete(s.codes, r.FormValue("code"))
		if asked.Get("client_id") == id && asked.Get("redirect_uri") == r.FormValue("redirect_uri") &&
			asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
			owner = asked.Get("person")
		}
	case "refresh_token":
		owner = s.refresh[r.FormValue("refresh_token")]
		delete(s.refresh, r.FormValue("refresh_token"))
	case "client_credentials":
		if secret != "" {
			owner = id
		}
	}
	if owner == "" {
		reply(w, http.StatusBadRequest, map[string]any{"error": "invalid_grant"})
		return
	}
	s.counts[grant]++
	tokens := map[string]any{"access_token": issue(s.access, owner), "token_type": "Bearer", "expires_in": s.lifetime}
	if grant != "client_credentials" {
		tokens["refresh_token"] = issue(s.refresh, owner)
	}
	reply(w, http.StatusOK, tokens)
}

func issue(tokens map[string]string, owner string) string {
	token := "token-" + rand.Text()
	tokens[token] = owner
	return token
}
