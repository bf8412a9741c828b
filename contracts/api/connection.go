package api

import "time"

// ConnectionStatus says whether a user's tokens are stored.
type ConnectionStatus string

// A connection is ConnectionLapsed once the provider no longer takes its tokens. Only one that is ConnectionActive has any.
const (
	ConnectionActive  ConnectionStatus = "active"
	ConnectionLapsed  ConnectionStatus = "lapsed"
	ConnectionRevoked ConnectionStatus = "revoked"
)

// Connection is one user's account at an outside service. It never holds a token.
type Connection struct {
	ID          string           `json:"id" doc:"What the audit trail calls it."`
	Name        string           `json:"name" doc:"The connection's name in the orchestrator's file."`
	User        string           `json:"user"`
	Tenant      string           `json:"tenant,omitempty"`
	Status      ConnectionStatus `json:"status" enum:"active,lapsed,revoked"`
	Refreshable bool             `json:"refreshable,omitempty" doc:"Callyard can get a new access token by itself."`
	ExpiresAt   time.Time        `json:"expires_at,omitzero" doc:"When the access token ends, if that is known."`
	ConnectedAt time.Time        `json:"connected_at"`
	Fault       string           `json:"fault,omitempty" doc:"Why the latest refresh has failed, if it has."`
}

// Tokens are those that a backend has got for a user by itself.
type Tokens struct {
	AccessToken  string    `json:"access_token,omitempty" doc:"It may be left out beside a refresh token."`
	RefreshToken string    `json:"refresh_token,omitempty" doc:"It must have been issued to the connection's client_id."`
	ExpiresIn    int64     `json:"expires_in,omitempty" minimum:"0" maximum:"3153600000" doc:"The seconds that the access token has left."`
	ExpiresAt    time.Time `json:"expires_at,omitzero" required:"false" doc:"In place of expires_in. With neither, the token is used until it is refused."`
}

// Revocation is a connection whose tokens have been removed.
type Revocation struct {
	Connection
	RevokedAtProvider bool   `json:"revoked_at_provider" doc:"The provider has confirmed that they are void."`
	ProviderFault     string `json:"provider_fault,omitempty" doc:"Why it has not, if the connection has a revoke_url."`
}

// ConnectionLink is where a user connects an account.
type ConnectionLink struct {
	Link      string    `json:"link"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Consent is a backend's word on who has come back from a provider.
type Consent struct {
	Code   string `json:"code" minLength:"1" maxLength:"256" doc:"The parameter code, with which the browser has come to the return_url."`
	User   string `json:"user" minLength:"1" maxLength:"256" doc:"Who is signed in to the backend in that browser."`
	Tenant string `json:"tenant,omitempty" maxLength:"256" doc:"That user's. The default is the caller's."`
}

// ConnectionKey is one of the keys with which tokens are encrypted.
type ConnectionKey struct {
	ID       string `json:"id" doc:"Derived from the key, which it does not give away."`
	Position int    `json:"position,omitempty" doc:"Its place in connection_keys, from 1. Absent if the replica that answers lacks it."`
	Uses     int    `json:"uses" doc:"How many stored values need it. At 0, any key but the first may go."`
}

// ConnectionChanged says that a user's tokens were stored or removed. It is in the chain of the definitions, and does not name the user.
type ConnectionChanged struct {
	ID         string           `json:"id"`
	Connection string           `json:"connection"`
	Status     ConnectionStatus `json:"status"`
	Via        string           `json:"via" doc:"consent, api, provider or erasure."`
	By         string           `json:"by,omitempty" doc:"Absent if it was the user, or the provider."`
}

func (*ConnectionChanged) EventType() string { return "connection.changed" }
