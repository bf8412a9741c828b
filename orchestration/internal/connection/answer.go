package connection

import (
	"net/url"
	"slices"
)

// consentRefusals are those of RFC 6749. No other word of a provider is passed on to a page.
var consentRefusals = []string{
	"access_denied", "invalid_request", "unauthorized_client", "unsupported_response_type", "invalid_scope", "server_error", "temporarily_unavailable",
}

// refusalIn returns why the provider has sent the browser back with no code that could be used, if it has.
func refusalIn(answer url.Values) string {
	switch said, code := answer.Get("error"), answer.Get("code"); {
	case slices.Contains(consentRefusals, said):
		return said
	case said != "" || code == "" || len(code) > maxTokenBytes:
		return "server_error"
	}
	return ""
}

// withQuery adds names and values, in turn, to a URL of the file.
func withQuery(address string, pairs ...string) string {
	parsed, _ := url.Parse(address) // it was checked when the file was read
	query := parsed.Query()
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	parsed.RawQuery = query.Encode()
	return parsed.String()
}
