-- +goose Up
-- The clients that authorization servers have registered for the connections to MCP servers.
CREATE TABLE oauth_clients (
    purpose_digest TEXT PRIMARY KEY,
    purpose        TEXT NOT NULL, -- the issuer, the resource, the redirect URI and the scopes
    client_id      TEXT NOT NULL,
    key_id         TEXT NOT NULL, -- this and the next are empty for a client with no secret
    sealed         TEXT NOT NULL
);
