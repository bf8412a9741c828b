package command

import (
	"encoding/json"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/jsonx"
)

// Hiding shorter values would garble ordinary text.
const minCredentialBytes, minVariableBytes = 4, 8

var (
	credential = regexp.MustCompile(`(?i)(token|secret|password|passwd|key|auth|authorization|credentials?|cookie)$`)
	ordinary   = regexp.MustCompile(`^(PATH|HOME|PWD|TMPDIR|SHELL|USER|LOGNAME|LANG|LC_\w+|TZ|TERM)$`)
)

// Secrets hides what a program or a server was trusted with, should it print that.
type Secrets struct{ *strings.Replacer }

// FindSecrets takes the named values whose names speak of credentials, and
// whatever the named values and the others hold of the worker's environment.
func FindSecrets(named map[string]string, others ...string) Secrets {
	var found []string
	others = slices.Clone(others)
	for name, value := range named {
		if !ordinary.MatchString(name) {
			others = append(others, value)
		}
		if credential.MatchString(name) && len(value) >= minCredentialBytes {
			found = append(found, value)
			if _, token, _ := strings.Cut(value, " "); len(token) >= minVariableBytes {
				found = append(found, token) // without "Bearer"
			}
		}
	}
	given := strings.Join(others, "\x00")
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if value = strings.TrimSpace(value); len(value) >= minVariableBytes && strings.Contains(given, value) && !ordinary.MatchString(name) && !isPath(value) {
			found = append(found, value)
		}
	}
	// A log takes one line at a time, so the lines of a private key must each be known.
	for _, secret := range found {
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); line != secret && len(line) >= minVariableBytes {
				found = append(found, line)
			}
		}
	}
	// The longest first, since one may begin with another.
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range found {
		quoted := jsonx.Must(secret)
		for _, form := range []string{secret, string(quoted[1 : len(quoted)-1]), url.QueryEscape(secret)} {
			pairs = append(pairs, form, "[secret]")
		}
	}
	return Secrets{strings.NewReplacer(pairs...)}
}

func isPath(value string) bool {
	_, err := os.Stat(value)
	return err == nil && strings.Contains(value, "/")
}

// Value is [jsonx.FromOutput] without the secrets, however JSON spells them.
func (s Secrets) Value(output string) json.RawMessage {
	value := jsonx.FromOutput([]byte(s.Replace(output)))
	if !strings.Contains(output, `\`) {
		return value
	}
	plain := string(jsonx.Canonical(value))
	if hidden := s.Replace(plain); hidden != plain {
		return jsonx.FromOutput([]byte(hidden))
	}
	return value
}
