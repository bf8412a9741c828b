package record

import "context"

// OAuthClient is one that an authorization server has registered for a connection.
type OAuthClient struct {
	// Purpose says what it was registered for, and at which issuer.
	Purpose string
	ID      string
	// Secret is zero if it has none.
	Secret Sealed
}

const selectOAuthClient = "SELECT purpose, client_id, key_id, sealed FROM oauth_clients"

func oauthClientFields(c *OAuthClient) []any {
	return []any{&c.Purpose, &c.ID, &c.Secret.Key, &c.Secret.Text}
}

// OAuthClient returns the zero value if there is none for the purpose.
func (r Reader) OAuthClient(ctx context.Context, purpose string) (OAuthClient, error) {
	found, err := all(ctx, r, oauthClientFields, selectOAuthClient+" WHERE purpose_digest = $1", digest(purpose))
	return append(found, OAuthClient{})[0], err
}

// AddOAuthClient keeps the first client for each purpose, and returns that one.
func (s *Store) AddOAuthClient(ctx context.Context, c OAuthClient) (OAuthClient, error) {
	err := s.write(ctx, `INSERT INTO oauth_clients (purpose_digest, purpose, client_id, key_id, sealed) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT DO NOTHING`, digest(c.Purpose), c.Purpose, c.ID, c.Secret.Key, c.Secret.Text)
	if err != nil {
		return OAuthClient{}, err
	}
	return s.OAuthClient(ctx, c.Purpose)
}

// DropOAuthClient leaves a client that has taken its place meanwhile.
func (s *Store) DropOAuthClient(ctx context.Context, c OAuthClient) error {
	return s.write(ctx, "DELETE FROM oauth_clients WHERE purpose_digest = $1 AND client_id = $2", digest(c.Purpose), c.ID)
}

// OAuthClientsSealedWith lists those whose secret needs a key.
func (r Reader) OAuthClientsSealedWith(ctx context.Context, key string) ([]OAuthClient, error) {
	return all(ctx, r, oauthClientFields, selectOAuthClient+" WHERE key_id = $1", key)
}

// ResealOAuthClient stores the same secret under another key.
func (s *Store) ResealOAuthClient(ctx context.Context, c OAuthClient) error {
	return s.write(ctx, "UPDATE oauth_clients SET key_id = $3, sealed = $4 WHERE purpose_digest = $1 AND client_id = $2",
		digest(c.Purpose), c.ID, c.Secret.Key, c.Secret.Text)
}
