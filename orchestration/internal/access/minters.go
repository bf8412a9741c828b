package access

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"callyard.dev/callyard/internal/jsonx"
)

// minter is the credential with which an end user's token was minted.
type minter struct {
	// Key is the id of a stored key.
	Key string `json:"key,omitempty"`
	// Person is whom the issuer vouched for. A key's holder is looked up anew each time.
	Person *Principal `json:"person,omitempty"`
	// Binding ties the token to a key of the file, or to the OIDC settings. It is made with
	// the token, which the record lacks, so the record is no help in guessing a key.
	Binding string `json:"binding"`
}

func bind(token, secret string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(secret))
	return hex.EncodeToString(mac.Sum(nil))
}

// minterOf describes a credential that has been let in, with the secret to bind to and its own expiry, if it has one.
func (a *Authenticator) minterOf(ctx context.Context, credential string) (_ minter, secret string, until time.Time, _ error) {
	switch {
	case a.Open():
		return minter{}, "", until, nil
	case a.isIssuers(credential):
		person, token, err := a.VerifyToken(ctx, credential, a.OIDC.Audience)
		if err != nil {
			return minter{}, "", until, err
		}
		return minter{Person: &person}, string(jsonx.Must(a.OIDC)), token.Expiry, nil
	}
	key, err := a.activeKey(ctx, credential)
	return minter{Key: key.ID}, credential, key.ExpiresAt, err
}

// minterNow returns whom the credential stands for by now. It fails if that has ended.
func (a *Authenticator) minterNow(ctx context.Context, m minter, token string) (Principal, error) {
	switch {
	case a.Open() && m.Binding == bind(token, ""):
		return a.Identify(ctx, "")
	case m.Person != nil && m.Binding == bind(token, string(jsonx.Must(a.OIDC))):
		return a.Complete(ctx, *m.Person)
	case m.Key != "":
		key, err := active(a.Stored.KeyWithID(ctx, m.Key))
		if err != nil {
			return Principal{}, err
		}
		return a.Holder(ctx, key)
	}
	for _, inFile := range a.Keys {
		if key, err := active(inFile.Describe(), nil); err == nil && m.Binding == bind(token, inFile.Key) {
			return a.Holder(ctx, key)
		}
	}
	return Principal{}, errNoKey
}
