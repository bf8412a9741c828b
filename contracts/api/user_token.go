package api

import (
	"encoding/json"
	"time"
)

// NewUserToken asks for a token with which one end user's browser can chat with one agent.
type NewUserToken struct {
	User      string          `json:"user" minLength:"1" maxLength:"256" doc:"The end user."`
	Agent     string          `json:"agent" minLength:"1" maxLength:"256"`
	Context   json.RawMessage `json:"context,omitempty" doc:"That of the tasks which the token starts. It reaches only tasks with the same."`
	Tenant    string          `json:"tenant,omitempty" maxLength:"256" doc:"The default is the caller's. Only a caller who has none may name another."`
	ExpiresIn int             `json:"expires_in,omitempty" minimum:"1" maximum:"3600" doc:"For how many seconds it works. The default is 900."`
}

// UserToken is the answer to a [NewUserToken].
type UserToken struct {
	ID        string    `json:"id,omitempty" doc:"It names the token in the list, and for revoking it. It is no secret."`
	Token     string    `json:"token" doc:"It is sent like a key. It is stored nowhere, so this is the only time that it is shown."`
	ExpiresAt time.Time `json:"expires_at" doc:"Never later than the end of the credential that has minted it."`
}

// MintedToken is what is kept of an end user's token: neither the token itself, nor its context.
type MintedToken struct {
	ID        string    `json:"id"`
	User      string    `json:"user"`
	Agent     string    `json:"agent"`
	Tenant    string    `json:"tenant,omitempty"`
	Status    KeyStatus `json:"status" enum:"active,expired,revoked" doc:"An active token works only for as long as the credential that has minted it."`
	MintedBy  string    `json:"minted_by"`
	MintedAt  time.Time `json:"minted_at"`
	ExpiresAt time.Time `json:"expires_at"`
	RevokedBy string    `json:"revoked_by,omitempty"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}
