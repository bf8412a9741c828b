package httptool

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/jsonx"
)

const (
	redacted = "[redacted]"
	// Shorter texts occur by chance, and hiding them would spoil results.
	minSecret, minVariable = 4, 8
)

var credentialName = regexp.MustCompile(`(?i)auth|key|token|secret|passw|cookie|session|signature|credential|^sig$`)

// secrets are the texts that must not leave the worker, in each spelling that a service may echo.
type secrets []string

func (s *secrets) add(secret string) {
	if len(secret) < minSecret {
		return
	}
	quoted := jsonx.Must(secret)
	for _, spelling := range []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret),
		string(quoted[1 : len(quoted)-1]), base64.RawStdEncoding.EncodeToString([]byte(secret)),
	} {
		if !slices.Contains(*s, spelling) {
			*s = append(*s, spelling)
		}
	}
}

func (s *secrets) addBasic(basic Basic) {
	s.add(basic.encoded())
	s.add(basic.Password)
	if len(basic.Password) < minSecret {
		s.add(basic.Username) // some services take their key as the name
	}
}

// addNamed takes a value for a secret if its name says so, or if it comes from the environment.
func (s *secrets) addNamed(name, value string) {
	s.addVariables(value, func(string) bool { return true })
	if !credentialName.MatchString(name) {
		return
	}
	s.add(value)
	if _, credential, hasScheme := strings.Cut(value, " "); hasScheme {
		s.add(credential)
	}
	if strings.EqualFold(name, "Cookie") {
		for cookie := range strings.SplitSeq(value, ";") {
			_, content, _ := strings.Cut(cookie, "=")
			s.add(content)
		}
	}
}

func (s *secrets) addURL(target *url.URL) {
	if target.User != nil {
		password, _ := target.User.Password()
		s.addBasic(Basic{target.User.Username(), password})
	}
	s.addVariables(target.Path, credentialName.MatchString)
	for name, values := range target.Query() {
		for _, value := range values {
			if !placeholder.MatchString(value) {
				s.addNamed(name, value)
			}
		}
	}
}

// addVariables finds the environment's values in a text, whose ${NAME}s are filled in by now.
func (s *secrets) addVariables(text string, counts func(name string) bool) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if value = strings.TrimSpace(value); len(value) >= minVariable && strings.Contains(text, value) && counts(name) {
			s.add(value)
		}
	}
}

// hide replaces the secrets in a text, also where JSON's escapes disguise them.
func (s secrets) hide(text string) string {
	if len(s) == 0 {
		return text
	}
	var pairs []string
	// The longest first, since one secret may start with another.
	for _, secret := range slices.SortedFunc(slices.Values(s), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, secret, redacted)
	}
	replacer := strings.NewReplacer(pairs...)
	return replacer.Replace(inEscapedStrings(text, replacer.Replace))
}

// inEscapedStrings applies change to the content of each JSON string that has an escape.
func inEscapedStrings(text string, change func(string) string) string {
	var out strings.Builder
	copied, start, escaped := 0, -1, false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i, escaped = i+1, true
		case text[i] == '"' && start < 0:
			start, escaped = i, false
		case text[i] == '"':
			var content string
			if escaped && json.Unmarshal([]byte(text[start:i+1]), &content) == nil {
				if changed := change(content); changed != content {
					out.WriteString(text[copied:start])
					out.Write(jsonx.Must(changed))
					copied = i + 1
				}
			}
			start = -1
		}
	}
	return out.String() + text[copied:]
}
