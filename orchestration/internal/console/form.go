package console

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/httpkit"
)

// maxFormBytes fits the largest body that the API takes, percent-encoded.
const maxFormBytes = 3 * httpkit.MaxBodyBytes

// maxCharacters are the limits that the API's schemas set on the same fields.
var maxCharacters = map[string]int{"comment": 4096, "user": 256, "tenant": 256}

var crossOrigin = http.NewCrossOriginProtection()

func (r *pageRequest) readForm() error {
	if r.Method != http.MethodPost {
		return nil
	}
	if crossOrigin.Check(r.Request) != nil {
		return contracts.Errorf(contracts.Forbidden, "the form was sent from another site")
	}
	body, err := httpkit.ReadBody(r.w, r.Request, maxFormBytes)
	if err != nil {
		return err
	}
	if r.PostForm, err = url.ParseQuery(string(body)); err != nil {
		return contracts.Errorf(contracts.Invalid, "the form could not be read: %v", err)
	}
	size := 0
	for name := range r.PostForm {
		value := r.field(name)
		size += len(value)
		switch limit, limited := maxCharacters[name]; {
		case size > httpkit.MaxBodyBytes:
			return contracts.Errorf(contracts.TooLarge, "a form may hold %d bytes", httpkit.MaxBodyBytes)
		case !utf8.ValidString(value):
			return contracts.Errorf(contracts.Invalid, "the form is not UTF-8")
		case limited && utf8.RuneCountInString(value) > limit:
			return contracts.Errorf(contracts.Invalid, "the %s may have %d characters", name, limit)
		}
	}
	return nil
}

// field undoes what browsers do to line ends.
func (r *pageRequest) field(name string) string {
	return strings.ReplaceAll(r.PostForm.Get(name), "\r\n", "\n")
}

// objectOf reads a field that is blank or holds a JSON object.
func objectOf(r *pageRequest, name string) (json.RawMessage, error) {
	written := strings.TrimSpace(r.field(name))
	if written == "" {
		return nil, nil
	}
	value, err := jsonx.Typed(written)
	if err != nil {
		return nil, contracts.Errorf(contracts.Invalid, "the %s must be JSON: %v", name, err)
	}
	if value[0] != '{' {
		return nil, contracts.Errorf(contracts.Invalid, "the %s must be a JSON object", name)
	}
	return jsonx.FromOutput(value), nil
}

func (r *pageRequest) query(name string) string { return r.URL.Query().Get(name) }

// withQuery is this page's address with one parameter changed, or "" if there is no value for it.
func (r *pageRequest) withQuery(name, value string) string {
	if value == "" {
		return ""
	}
	query := r.URL.Query()
	query.Set(name, value)
	return (&url.URL{Path: r.URL.Path, RawQuery: query.Encode()}).String()
}
