package connection

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

// providerTimeout bounds one exchange, refresh or revocation.
const providerTimeout = 15 * time.Second

// provider is how to reach a connection's authorization server.
type provider struct {
	oauth2.Config
	// authParams go with the user to the provider, and tokenParams with each request for tokens.
	authParams  map[string]string
	tokenParams url.Values
	revokeURL   string
	transport   http.RoundTripper

	// The rest is only for one that has been discovered. pinned says that the file names its issuer and client.
	source              source
	namesIssuer, pinned bool
	// registration is the purpose of its client, if that has been registered.
	registration string
}

// provider is the one place that knows where a connection's endpoints and client come from. Its errors may be shown and logged.
func (s *Service) provider(ctx context.Context, name string) (provider, error) {
	c, err := s.config(name)
	if c.MCP != "" {
		return s.mcpProvider(ctx, name, c)
	}
	return provider{
		Config: oauth2.Config{
			ClientID: c.ClientID, ClientSecret: c.ClientSecret, Scopes: c.Scopes, RedirectURL: s.links.ConnectCallback(name),
			Endpoint: oauth2.Endpoint{AuthURL: c.AuthURL, TokenURL: c.TokenURL},
		},
		authParams: c.Params, revokeURL: c.RevokeURL, transport: http.DefaultTransport,
	}, err
}

func (p provider) consentURL(state, verifier string) string {
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier)}
	for name, value := range p.authParams {
		options = append(options, oauth2.SetAuthURLParam(name, value))
	}
	return p.AuthCodeURL(state, options...)
}

func (p provider) exchange(ctx context.Context, code, verifier string) (*oauth2.Token, error) {
	return p.getToken(ctx, func(ctx context.Context, client *oauth2.Config) (*oauth2.Token, error) {
		return client.Exchange(ctx, code, oauth2.VerifierOption(verifier))
	})
}

func (p provider) refresh(ctx context.Context, refreshToken string) (*oauth2.Token, error) {
	return p.getToken(ctx, func(ctx context.Context, client *oauth2.Config) (*oauth2.Token, error) {
		return client.TokenSource(ctx, &oauth2.Token{RefreshToken: refreshToken}).Token()
	})
}

func (p provider) getToken(ctx context.Context, get func(context.Context, *oauth2.Config) (*oauth2.Token, error)) (token *oauth2.Token, err error) {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, p.clientAdding(p.tokenParams)), providerTimeout)
	defer cancel()
	err = p.inEitherStyle(func(style oauth2.AuthStyle) (err error) {
		client := p.Config
		client.Endpoint.AuthStyle = style
		token, err = get(ctx, &client)
		return err
	})
	if err == nil && (checkToken(token.AccessToken) != nil || len(token.RefreshToken) > maxTokenBytes) {
		return nil, &fault{words: "the provider's token is too long, or unfit for a header", lasting: true}
	}
	return token, err
}

// revoke makes a token void, as RFC 7009 has it.
func (p provider) revoke(ctx context.Context, t tokens) error {
	ctx, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	return p.inEitherStyle(func(style oauth2.AuthStyle) error {
		form := url.Values{"token": {cmp.Or(t.Refresh, t.Access)}}
		if style == oauth2.AuthStyleInParams {
			if form.Set("client_id", p.ClientID); p.ClientSecret != "" {
				form.Set("client_secret", p.ClientSecret)
			}
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.revokeURL, strings.NewReader(form.Encode()))
		if err != nil {
			return err
		}
		if request.Header.Set("Content-Type", "application/x-www-form-urlencoded"); style == oauth2.AuthStyleInHeader {
			request.SetBasicAuth(url.QueryEscape(p.ClientID), url.QueryEscape(p.ClientSecret))
		}
		response, err := p.clientAdding(nil).Do(request)
		if err != nil {
			return err
		}
		if _ = response.Body.Close(); response.StatusCode/100 != 2 {
			return &oauth2.RetrieveError{Response: response}
		}
		return nil
	})
}

// inEitherStyle sends the client's secret in the header and, if that is refused, in the form. It returns a [fault].
// x/oauth2 would try both after any failure, which spends a refresh token twice and hides an invalid_grant.
func (p provider) inEitherStyle(send func(oauth2.AuthStyle) error) error {
	var first *fault
	if p.ClientSecret != "" {
		err := send(oauth2.AuthStyleInHeader)
		if err == nil {
			return nil
		} else if first = faultOf(err); !first.lasting || first.grantEnded {
			return first
		}
	}
	err := send(oauth2.AuthStyleInParams)
	switch {
	case err == nil:
		return nil
	case first != nil && !first.unknownClient && faultOf(err).unknownClient:
		return first // the provider knew the client in the header, and refused something else
	}
	return faultOf(err)
}

// fault is a provider's failure, in words that quote nothing of its answer: that may hold a token.
type fault struct {
	words string
	// lasting says that the provider has refused, and would again. grantEnded says that only the user can mend that.
	lasting, grantEnded, unknownClient bool
}

func (f *fault) Error() string { return f.words }

var (
	// The last two are GitHub's and Slack's words for the first.
	endedGrants = []string{"invalid_grant", "bad_refresh_token", "invalid_refresh_token"}
	refusals    = []string{"invalid_request", "invalid_client", "unauthorized_client", "unsupported_grant_type", "invalid_scope", "invalid_target"}
)

func faultOf(err error) *fault {
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		status, code := refused.Response.StatusCode, refused.ErrorCode
		f := &fault{words: fmt.Sprint("the provider answered ", status)}
		f.lasting = status < http.StatusInternalServerError && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout
		f.unknownClient = f.lasting && code == "invalid_client"
		if f.grantEnded = f.lasting && slices.Contains(endedGrants, code); f.grantEnded || slices.Contains(refusals, code) {
			f.words += " " + code
		}
		return f
	}
	_, unreachable := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return &fault{words: fmt.Sprint("the provider did not answer within ", providerTimeout)}
	case unreachable:
		return &fault{words: "the provider cannot be reached"}
	case untrusted:
		return &fault{words: "the provider's certificate is not trusted"}
	}
	return &fault{words: "the provider's answer has no token"}
}

// clientAdding follows no redirect, which would take the client's secret along.
func (p provider) clientAdding(params url.Values) *http.Client {
	return &http.Client{Transport: addToForm{params, p.transport}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// addToForm is there because x/oauth2 takes no parameters for a refresh.
type addToForm struct {
	params url.Values
	next   http.RoundTripper
}

func (a addToForm) RoundTrip(request *http.Request) (*http.Response, error) {
	form, err := io.ReadAll(request.Body)
	if err = errors.Join(err, request.Body.Close()); err != nil {
		return nil, err
	}
	if len(a.params) > 0 {
		form = append(form, "&"+a.params.Encode()...)
	}
	request = request.Clone(request.Context())
	request.Header.Set("Accept", "application/json")
	request.Body, request.GetBody, request.ContentLength = io.NopCloser(bytes.NewReader(form)), nil, int64(len(form))
	return a.next.RoundTrip(request)
}
