package oauthprovider

import (
	"html"
	"html/template"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

var consentPage = template.Must(template.New("").Parse(`<!doctype html><title>Provider</title><form>
{{range $name, $values := .}}<input type="hidden" name="{{$name}}" value="{{index $values 0}}">{{end}}
<input name="account" aria-label="Account"><button>Allow</button></form>`))

// Browser is a test double for one: it keeps cookies and follows redirects.
type Browser struct {
	*http.Client
	t testing.TB
}

// Page is where a browser has ended up.
type Page struct {
	URL    *url.URL
	Status int
	Text   string
}

// NewBrowser returns one with no cookies.
func NewBrowser(t testing.TB) Browser {
	jar, _ := cookiejar.New(nil)
	return Browser{&http.Client{Jar: jar}, t}
}

// Open goes to an address.
func (b Browser) Open(address string) Page {
	b.t.Helper()
	response, err := b.Get(address)
	require.NoError(b.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	return Page{response.Request.URL, response.StatusCode, html.UnescapeString(string(text))}
}

// Allow consents on the provider's page with an account, or refuses with none.
func (b Browser) Allow(at Page, account string) Page {
	b.t.Helper()
	require.Equal(b.t, "/authorize", at.URL.Path, at.Text)
	return b.Open(at.URL.String() + "&account=" + url.QueryEscape(account))
}
