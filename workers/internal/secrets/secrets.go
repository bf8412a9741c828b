// Package secrets keeps what a tool was trusted with out of its results, errors and logs.
package secrets

import (
	"encoding/base64"
	"html"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/jsonx"
)

// Shorter texts occur by chance, and hiding them would spoil results.
const minSecret, minGuess = 4, 8

var (
	credentialName = regexp.MustCompile(`(?i)auth|key|token|secret|passw|cookie|session|signature|credential|^sig$`)
	everydayName   = regexp.MustCompile(`^(PATH|HOME|PWD|TMPDIR|SHELL|USER|LOGNAME|LANG|LC_\w+|TZ|TERM)$`)
)

// Set holds secrets in each spelling in which they may come back. Adding to a copy leaves the original as it is.
type Set struct{ spellings []string }

// Add takes a text that is known to be a secret.
func (s *Set) Add(secret string) {
	// A switch such as AUTH_ENABLED=true is none, and hiding it would break JSON.
	if len(secret) < minSecret || secret == "true" || secret == "false" {
		return
	}
	quoted := jsonx.Must(secret)
	spellings := slices.Concat(s.spellings, []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret),
		string(quoted[1 : len(quoted)-1]), base64.RawStdEncoding.EncodeToString([]byte(secret)),
	})
	// The longest first, since one may start with another.
	slices.SortFunc(spellings, longestFirst)
	s.spellings = slices.Compact(spellings)
	// A log takes one line at a time, so the lines of a private key must each be known.
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); line != secret && len(line) >= minGuess {
			s.Add(line)
		}
	}
}

// AddBasic takes the credentials of basic authentication.
func (s *Set) AddBasic(username, password string) {
	s.Add(base64.StdEncoding.EncodeToString([]byte(username + ":" + password)))
	s.Add(password)
	if len(password) < minSecret {
		s.Add(username) // some services take their key as the name
	}
}

// AddParameter looks for secrets in a header or a query parameter.
func (s *Set) AddParameter(name, value string) {
	s.addIfCredential(name, value)
	for _, variable := range variablesIn(value) {
		s.Add(variable)
	}
}

// AddURL looks for secrets in an address, whose query may hold {placeholders}.
func (s *Set) AddURL(address string) {
	s.addVariables(address)
	target, err := url.Parse(address)
	if err != nil {
		return
	}
	s.addVariables(target.Path)
	if target.User != nil {
		password, _ := target.User.Password()
		s.AddBasic(target.User.Username(), password)
	}
	for name, values := range target.Query() {
		for _, value := range values {
			if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
				s.AddParameter(name, value)
			}
		}
	}
}

// AddProgram looks for secrets in a command line and its environment.
func (s *Set) AddProgram(command []string, env map[string]string) {
	s.addVariables(strings.Join(command, "\x00"))
	for name, value := range env {
		s.addIfCredential(name, value)
		if !everydayName.MatchString(name) {
			s.addVariables(value)
		}
	}
}

func (s *Set) addIfCredential(name, value string) {
	if !credentialName.MatchString(name) {
		return
	}
	s.Add(value)
	_, withoutScheme, _ := strings.Cut(value, " ")
	s.Add(withoutScheme)
	if strings.EqualFold(name, "Cookie") {
		for cookie := range strings.SplitSeq(value, ";") {
			_, content, _ := strings.Cut(cookie, "=")
			s.Add(content)
		}
	}
}

// addVariables is for a text in which a path or a user's name is to be expected.
func (s *Set) addVariables(text string) {
	for name, value := range variablesIn(text) {
		if !everydayName.MatchString(name) && !isPath(value) {
			s.Add(value)
		}
	}
}

// variablesIn finds the environment's values in a text, whose ${NAME}s are filled in by now.
func variablesIn(text string) map[string]string {
	found := map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if value = strings.TrimSpace(value); len(value) >= minGuess && strings.Contains(text, value) {
			found[name] = value
		}
	}
	return found
}

func isPath(value string) bool {
	_, err := os.Stat(value)
	return err == nil && strings.Contains(value, "/")
}
