package console

import (
	"crypto/hmac"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/httpkit"
)

// A sign-in can end while someone types. The script keeps their page (signin.js), and without it the form comes back to them.

var errEarlierSignIn = contracts.Errorf(contracts.Forbidden, "the form is from an earlier sign-in; reload the page")

// Person is the same for each of the viewer's sign-ins, unlike their CSRF token.
func (v viewer) Person() string { return url.Values{"name": {v.Name}, "tenant": {v.Tenant}}.Encode() }

// checkSignIn refuses a form from another sign-in, and tells the script of the present one.
func (r *pageRequest) checkSignIn() error {
	if r.byScript() && r.viewer.CSRF != "" {
		r.w.Header().Set("Callyard-Person", r.viewer.Person())
		r.w.Header().Set("Callyard-Csrf", r.viewer.CSRF)
	}
	if r.Method == http.MethodPost && !hmac.Equal([]byte(r.field("csrf")), []byte(r.viewer.CSRF)) {
		return errEarlierSignIn
	}
	return nil
}

// signedInAgain is where the tab ends in which someone has signed in again. The script asks it who is signed in.
func signedInAgain(r *pageRequest) error { return r.render("signedin", "Signed in", nil) }

type unsentField struct{ Name, Value string }

// returnForm answers a form that was refused for its sign-in with all that it held. Sending that takes another press,
// under the name of whoever is signed in by then. Any other refusal is passed on.
func (r *pageRequest) returnForm(refusal error) error {
	var fields []unsentField
	for _, name := range slices.Sorted(maps.Keys(r.PostForm)) {
		for _, value := range r.PostForm[name] {
			if name != "csrf" {
				fields = append(fields, unsentField{name, value})
			}
		}
	}
	cause, _ := errors.AsType[*contracts.Error](refusal)
	if r.byScript() || len(fields) == 0 || cause != errSignedOut && cause != errEarlierSignIn {
		return refusal
	}
	return r.renderAs(httpkit.Status(cause.Code), "unsent", "Not sent yet", struct {
		Action string
		Fields []unsentField
	}{r.URL.RequestURI(), fields})
}
