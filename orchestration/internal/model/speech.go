package model

import (
	"strings"
	"unicode"
)

const thinkOpen, thinkClose = "<think>", "</think>"

// speech collects a reply's text, and passes on each new part that is meant for the user.
type speech struct {
	say     func(string)
	written strings.Builder
	said    int
}

func (s *speech) write(more string) {
	s.written.WriteString(more)
	if s.said > 0 {
		s.say(more)
		return
	}
	all := s.written.String()
	// Until more has come, "<th" may be the start of either.
	if _, text := splitThinking(all); text != "" && !strings.HasPrefix(thinkOpen, strings.TrimSpace(all)) {
		s.said = len(text)
		s.say(text)
	}
}

// splitThinking separates the reasoning that some servers leave at the start of the text.
func splitThinking(all string) (thinking, text string) {
	if !strings.HasPrefix(strings.TrimLeftFunc(all, unicode.IsSpace), thinkOpen) {
		return "", all
	}
	_, text, _ = strings.Cut(all, thinkClose)
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	return all[:len(all)-len(text)], text
}
