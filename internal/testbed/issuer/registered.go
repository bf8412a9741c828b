package issuer

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/oauth2"
)

// register takes any client as a public one (RFC 7591).
func (i *Issuer) register(w http.ResponseWriter, r *http.Request) {
	var client struct {
		ID        string   `json:"client_id"`
		Redirects []string `json:"redirect_uris"`
		Method    string   `json:"token_endpoint_auth_method"`
	}
	_ = json.NewDecoder(r.Body).Decode(&client)
	client.ID, client.Method = rand.Text(), "none"
	i.registered[client.ID] = client.Redirects
	w.WriteHeader(http.StatusCreated)
	_ = json.NewEncoder(w).Encode(client)
}

// grantResource gives a registered client a token whose only audience is the resource that it has asked for (RFC 8707).
func (i *Issuer) grantResource(w http.ResponseWriter, r *http.Request, asked url.Values) {
	id, resource := asked.Get("client_id"), asked.Get("resource")
	if r.FormValue("client_id") != id || r.FormValue("resource") != resource || !slices.Contains(i.registered[id], asked.Get("redirect_uri")) ||
		asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		return
	}
	_ = json.NewEncoder(w).Encode(Claims{"access_token": i.sign(Claims{"aud": resource}, i.person), "token_type": "Bearer", "expires_in": 3600})
}
