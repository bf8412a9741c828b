// Package question reads what a tool asks of a user, and what the user answers. It is pure.
package question

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// MaxPerCall bounds how often one call can trouble its user.
const MaxPerCall = 10

// These keep a call's questions, and their answers beside its arguments, within one message of NATS.
const (
	maxMessageBytes = 8000
	maxURLBytes     = 8000
	maxFormBytes    = 32 << 10
	maxAnswerBytes  = 16 << 10
	maxStateBytes   = 128 << 10
)

// Check says why a question cannot be put to a user.
func Check(q contracts.Question) error {
	switch {
	case strings.TrimSpace(q.Message) == "":
		return errors.New("its message is blank")
	case len(jsonx.Must(q.Message)) > maxMessageBytes:
		return fmt.Errorf("its message has more than %d bytes", maxMessageBytes)
	case q.Expires < 0:
		return errors.New("its time is negative")
	case q.URL != "" && q.Form != nil:
		return errors.New("it has both a form and a URL")
	case q.URL != "":
		return checkURL(q.URL)
	}
	_, err := ParseForm(q.Form)
	return err
}

// CheckAll is Check for the questions with which an attempt ends, and the state that goes with them.
func CheckAll(questions []contracts.Question, state string) error {
	if len(questions) > MaxPerCall {
		return fmt.Errorf("there are %d, and a call may ask %d", len(questions), MaxPerCall)
	}
	if len(jsonx.Must(state)) > maxStateBytes {
		return fmt.Errorf("the state has more than %d bytes", maxStateBytes)
	}
	for _, q := range questions {
		if err := Check(q); err != nil {
			return err
		}
	}
	return nil
}

// plainHost leaves out letters that only look like those of a well-known name.
var plainHost = regexp.MustCompile(`^[A-Za-z0-9._:-]+$`)

// checkURL takes only a link whose host a reader and a browser find in the same place.
func checkURL(link string) error {
	target, err := url.Parse(link)
	switch {
	case len(link) > maxURLBytes:
		return fmt.Errorf("its URL has more than %d bytes", maxURLBytes)
	case err != nil || target.Scheme != "http" && target.Scheme != "https" || target.Host == "":
		return errors.New("its URL must start with http:// or https:// and a host")
	case target.User != nil || !plainHost.MatchString(target.Hostname()):
		return errors.New("its URL must have a host in ASCII, and no user name before that")
	case link != text.Line(link) || strings.ContainsFunc(link, unicode.IsSpace) || strings.ContainsAny(link, "<>\"`\\"):
		return errors.New("its URL has a character that must be percent-encoded")
	}
	return nil
}

// Host returns where a link leads.
func Host(link string) string {
	target, err := url.Parse(link)
	if err != nil {
		return ""
	}
	return strings.ToLower(target.Host)
}
