package api

import "time"

// NewKey says whom an API key stands for. Keys with the same name are one person's.
type NewKey struct {
	Name      string    `json:"name" minLength:"1" maxLength:"256"`
	Roles     []string  `json:"roles" minItems:"1" maxItems:"100"`
	Tenant    string    `json:"tenant,omitempty"`
	Agents    []string  `json:"agents,omitzero" maxItems:"1000" doc:"Names or globs. Once this or tools is given, whatever is in neither is refused."`
	Tools     []string  `json:"tools,omitzero" maxItems:"1000" doc:"Those that it may call with no model."`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// KeyStatus says whether a key works.
type KeyStatus string

// Only an active key works, and no other becomes active again.
const (
	KeyActive  KeyStatus = "active"
	KeyExpired KeyStatus = "expired"
	KeyRevoked KeyStatus = "revoked"
)

// Key is an API key without its secret.
type Key struct {
	ID string `json:"id,omitempty" doc:"A key of the orchestrator's file has none."`
	NewKey
	Status    KeyStatus `json:"status" enum:"active,expired,revoked"`
	CreatedBy string    `json:"created_by,omitempty"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	RevokedBy string    `json:"revoked_by,omitempty"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}

// CreatedKey is the answer to a [NewKey].
type CreatedKey struct {
	Key
	Secret string `json:"secret" doc:"It is stored nowhere, so this is the only time that it is shown."`
}

// KeyExpiry is a key's new expiry.
type KeyExpiry struct {
	ExpiresAt time.Time `json:"expires_at,omitzero" doc:"Left out, the key does not expire."`
}

// KeyChanged says that a key was created, was revoked or has another expiry. Only the audit trail has it.
type KeyChanged struct {
	Key    string `json:"key" doc:"Its id."`
	Change string `json:"change" enum:"created,expiry,revoked"`
	NewKey
	By string `json:"by"`
}

func (*KeyChanged) EventType() string { return "key.changed" }
