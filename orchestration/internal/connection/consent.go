package connection

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// A link proves nothing, since it can be forwarded. So the provider's code is exchanged only once somebody who
// knows who is at the browser has vouched for it: the backend at the return_url, or else the console's own sign-in.

const (
	// ConsentTime is how long the user may stay at the provider.
	ConsentTime = 10 * time.Minute
	// vouchTime is how long the backend has to complete a consent.
	vouchTime = 5 * time.Minute
)

// Browser is what the console knows of one.
type Browser struct {
	// Secret is that of its cookie.
	Secret string
	// SignedIn returns who is signed in there, and fails if nobody is.
	SignedIn func() (access.Principal, error)
}

// grant is what is sealed in a consent's row.
type grant struct {
	Verifier string `json:"verifier"`
	Code     string `json:"code,omitempty"`
	// Source is where the user was sent, and NamesIssuer whether that says its name when it answers.
	Source      source `json:"source,omitzero"`
	NamesIssuer bool   `json:"names_issuer,omitempty"`
}

var (
	errNoLink        = contracts.Errorf(contracts.NotFound, "this link is no longer valid: the account has been connected, or the request has ended")
	errAnotherIssuer = contracts.Errorf(contracts.Forbidden, "nothing was connected, since the authorization server is not the one at which this consent began; open the link again")
	errAnotherUser   = contracts.Errorf(contracts.Forbidden, "this link is for another user, so nothing was connected")
)

// Link makes one ahead of any task. It serves until the account is connected.
func (s *Service) Link(ctx context.Context, by access.Principal, to Account) (api.ConnectionLink, error) {
	to, err := accountFor(by, to)
	config, unknown := s.config(to.Name)
	if err = cmp.Or(err, unknown); err != nil {
		return api.ConnectionLink{}, err
	} else if !config.asksConsent() {
		return api.ConnectionLink{}, contracts.Errorf(contracts.Invalid, "the connection %s has no auth_url, so its tokens can only be stored", to.Name)
	}
	id, expires := "link_"+rand.Text(), record.Now().Add(config.expires())
	return api.ConnectionLink{Link: s.links.Connect(id), ExpiresAt: expires}, s.record.SaveConsent(ctx, record.StageLink, id, record.Consent{Account: to}, expires)
}

// wantedBy returns the account that a link is for.
func (s *Service) wantedBy(ctx context.Context, id string) (record.Consent, error) {
	if !strings.HasPrefix(id, "req_") {
		made, err := s.record.Consent(ctx, record.StageLink, id)
		return record.Consent{Account: made.Account}, err
	}
	request, err := s.record.Request(ctx, id)
	if err != nil || request.Link == "" || request.Status != api.Open || record.Now().After(request.ExpiresAt) {
		return record.Consent{}, cmp.Or[error](err, errNoLink)
	}
	task, err := s.record.Task(ctx, request.Task)
	return record.Consent{Account: Account{Tenant: task.Tenant, User: task.User, Name: request.Connection}, Submitter: task.Submitter}, err
}

// Begin returns the provider's page for a browser that has opened a link.
func (s *Service) Begin(ctx context.Context, id string, browser Browser) (string, error) {
	ctx = tenancy.All(ctx) // the link says whose account it is about
	consent, err := s.wantedBy(ctx, id)
	if errors.Is(err, contracts.NotFound) || err == nil && (consent.User == "" || !s.configs[consent.Name].asksConsent()) {
		return "", errNoLink
	} else if err != nil {
		return "", err
	}
	if s.configs[consent.Name].ReturnURL == "" {
		if err := browser.belongsTo(consent.Account); err != nil {
			return "", err
		}
	}
	p, err := s.provider(ctx, consent.Name)
	if err != nil {
		return "", err
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	consent.Sealed = s.keys.seal(consent.Account, grant{Verifier: verifier, Source: p.source, NamesIssuer: p.namesIssuer})
	return p.consentURL(state, verifier), s.record.SaveConsent(ctx, record.StageAtProvider, browser.key(state), consent, record.Now().Add(ConsentTime))
}

// key makes a state worthless in any other browser.
func (b Browser) key(state string) string {
	return url.Values{"state": {state}, "browser": {b.Secret}}.Encode()
}

func (b Browser) belongsTo(account Account) error {
	person, err := b.SignedIn()
	if err == nil && !person.IsUser(account.Tenant, account.User) {
		return errAnotherUser
	}
	return err
}

// Return takes the provider's answer. It returns the backend's page to go on to, or nothing if the account is now connected.
func (s *Service) Return(ctx context.Context, name string, answer url.Values, browser Browser) (next string, _ error) {
	ctx = tenancy.All(ctx) // the state says whose account it is about
	consent, err := s.record.TakeConsent(ctx, record.StageAtProvider, browser.key(answer.Get("state")))
	if errors.Is(err, contracts.NotFound) || err == nil && consent.Name != name {
		return "", contracts.Errorf(contracts.Forbidden, "this took too long, has been used, or did not begin in this browser; open the link again")
	} else if err != nil {
		return "", err
	}
	given, err := s.openGrant(consent)
	config, unknown := s.config(name)
	if err = cmp.Or(err, unknown); err != nil {
		return "", err
	}
	refusal := refusalIn(answer)
	switch given.Code = answer.Get("code"); {
	case !given.answeredBy(answer.Get("iss")):
		return "", errAnotherIssuer
	case refusal != "" && config.ReturnURL != "":
		return withQuery(config.ReturnURL, "connection", name, "error", refusal), nil
	case refusal != "":
		return "", contracts.Errorf(contracts.Forbidden, "nothing was connected, since the provider answered %s; to try again, open the link again", refusal)
	case config.ReturnURL != "":
		code := rand.Text()
		consent.Sealed = s.keys.seal(consent.Account, given)
		return withQuery(config.ReturnURL, "connection", name, "code", code), s.record.SaveConsent(ctx, record.StageAtBackend, code, consent, record.Now().Add(vouchTime))
	}
	if err = browser.belongsTo(consent.Account); err == nil {
		_, err = s.exchange(ctx, consent, given, "")
	}
	return "", err
}

// Complete connects an account if the user whom a backend vouches for is the one that the link was for. The code serves once, also if not.
func (s *Service) Complete(ctx context.Context, by access.Principal, vouched api.Consent) (api.Connection, error) {
	tenant, err := by.TenantFor(vouched.Tenant)
	if err != nil {
		return api.Connection{}, err
	}
	consent, err := s.record.TakeConsent(tenancy.All(ctx), record.StageAtBackend, vouched.Code) // another tenant's try uses it up too
	switch {
	case err != nil:
	case consent.Tenant != tenant:
		err = record.ErrNoConsent
	case consent.User != vouched.User:
		err = errAnotherUser
	case !by.Is(consent.Submitter):
		err = by.MayManageConnections()
	}
	given, unopened := s.openGrant(consent)
	if err = cmp.Or(err, unopened); err != nil {
		return api.Connection{}, err
	}
	return s.exchange(ctx, consent, given, by.Name)
}

func (s *Service) openGrant(consent record.Consent) (grant, error) {
	given, err := open[grant](s.keys, consent.Account, consent.Sealed)
	if err != nil {
		return given, contracts.Errorf(contracts.Unavailable, "this consent cannot be read: %v", err)
	}
	return given, nil
}

// exchange goes on if its caller hangs up, since the provider's code serves once.
func (s *Service) exchange(ctx context.Context, consent record.Consent, given grant, by string) (api.Connection, error) {
	ctx = context.WithoutCancel(ctx)
	p, err := s.provider(ctx, consent.Name)
	if err != nil {
		return api.Connection{}, err
	} else if p.source != given.Source {
		return api.Connection{}, errAnotherIssuer
	}
	token, err := p.exchange(ctx, given.Code, given.Verifier)
	if err != nil {
		s.forgetIfUnknown(ctx, p, err)
		slog.WarnContext(ctx, "a provider gave no token for a consent", "connection", consent.Name, "error", err)
		return api.Connection{}, contracts.Errorf(contracts.Conflict, "nothing was connected, since %v; open the link again", err)
	}
	got := tokens{Access: token.AccessToken, Refresh: token.RefreshToken, Source: p.source}
	stored, err := s.connect(ctx, consent.Account, got, token.Expiry, record.Cause{Via: "consent", By: by}, &consent)
	return stored.Connection, err
}
