package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

const defaultTokenLength = 15 * time.Minute

// userToken has the token's expiry in Unix seconds, and 160 random bits. So it is known to have expired even when its row has gone.
var userToken = regexp.MustCompile(`^` + KeyPrefix + `user_([0-9a-f]{10})[0-9a-f]{40}$`)

// UserTokens keeps end users' tokens where every replica finds them.
type UserTokens interface {
	StoreUserToken(ctx context.Context, token string, trace api.MintedToken, value any) (id string, _ error)
	// UserToken fails with contracts.NotFound.
	UserToken(ctx context.Context, token string) (json.RawMessage, error)
}

// storedToken is what the record keeps under a token's digest.
type storedToken struct {
	EndUser
	Tenant string `json:"tenant,omitempty"`
	Minter minter `json:"minter"`
}

var (
	errTokenExpired = contracts.Errorf(contracts.TokenExpired, "this token has expired; get another from the backend")
	errTokenEnded   = contracts.Errorf(contracts.Unauthenticated, "this token is not known, or works no more; get another from the backend")
	// errNotForEndUsers is the answer to an end user's token, wherever [Authenticator.IdentifyEndUser] is not asked.
	errNotForEndUsers = contracts.Errorf(contracts.Forbidden, "an end user's token only starts, continues and reads that user's chats, and answers what they are asked")
)

// HasUserToken reports whether an Authorization header has the form of an end user's token.
func HasUserToken(authorization string) bool { return userToken.MatchString(bearerOf(authorization)) }

// MintUserToken returns a token that ends with the credential in the Authorization header. by is its holder, acting for the user's tenant.
func (a *Authenticator) MintUserToken(ctx context.Context, by Principal, authorization string, user EndUser, lasts time.Duration) (api.UserToken, error) {
	minter, secret, until, err := a.minterOf(ctx, bearerOf(authorization))
	if err != nil {
		return api.UserToken{}, err
	}
	expires := time.Now().Add(cmp.Or(lasts, defaultTokenLength) + time.Second - 1)
	if !until.IsZero() && until.Before(expires) {
		expires = until
	}
	expires = expires.Truncate(time.Second).UTC()
	var random [20]byte
	_, _ = rand.Read(random[:]) // it never fails
	token := fmt.Sprintf("%suser_%010x%x", KeyPrefix, expires.Unix(), random)
	minter.Binding = bind(token, secret)
	trace := api.MintedToken{User: user.User, Agent: user.Agent, Tenant: by.Tenant, MintedBy: by.Name, ExpiresAt: expires}
	id, err := a.UserTokens.StoreUserToken(ctx, token, trace, storedToken{user, by.Tenant, minter})
	return api.UserToken{ID: id, Token: token, ExpiresAt: expires}, err
}

// IdentifyEndUser is for the few routes that take an end user's token. One that has expired is no guess, and is never limited.
func (a *Authenticator) IdentifyEndUser(ctx context.Context, authorization string) (Principal, error) {
	token := bearerOf(authorization)
	principal, err := a.endUserOf(ctx, token)
	if err = a.settle(ctx, attemptOf(ctx, token), err); err != nil {
		return Principal{}, err
	}
	go endWhenRefused(ctx, func() error {
		_, err := a.endUserOf(ctx, token)
		return err
	})
	return principal, nil
}

func (a *Authenticator) endUserOf(ctx context.Context, token string) (Principal, error) {
	parts := userToken.FindStringSubmatch(token)
	if parts == nil {
		return Principal{}, errTokenEnded
	}
	if expires, _ := strconv.ParseInt(parts[1], 16, 64); time.Now().Unix() >= expires {
		return Principal{}, errTokenExpired
	}
	var stored storedToken
	doc, err := a.UserTokens.UserToken(ctx, token)
	if err == nil {
		err = json.Unmarshal(doc, &stored)
	}
	var backend Principal
	if err == nil {
		backend, err = a.minterNow(ctx, stored.Minter, token)
	}
	if errors.Is(err, contracts.NotFound) || errors.Is(err, contracts.Unauthenticated) {
		return Principal{}, errTokenEnded
	} else if err != nil {
		return Principal{}, err
	}
	// The file may have narrowed the key since.
	backend, err = backend.ActingFor(stored.Tenant)
	if err != nil || backend.Tenant != stored.Tenant || backend.Reach(Submit) == None || !backend.MayAsk(stored.Agent) {
		return Principal{}, errTokenEnded
	}
	return a.asEndUser(backend, stored.EndUser), nil
}
