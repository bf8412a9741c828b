package openaiapi

import "strings"

const withdrawn = "[The text above was withdrawn.]"

// prose lays out all that a stream says as the paragraphs of one message. What has been sent cannot be taken back.
type prose struct {
	unsent strings.Builder
	begun  bool
	// drafting says that the last paragraph is text which the model is still writing.
	drafting bool
}

// add says a whole paragraph.
func (p *prose) add(text string) {
	p.drafting = false
	if strings.TrimSpace(text) != "" {
		p.draft(text)
	}
	p.drafting = false
}

func (p *prose) draft(more string) {
	if p.begun && !p.drafting {
		p.unsent.WriteString("\n\n")
	}
	p.unsent.WriteString(more)
	p.begun, p.drafting = true, true
}

// accept says a reply's text, unless its draft has said it all.
func (p *prose) accept(whole string) {
	if !p.drafting {
		p.add(whole)
	}
	p.drafting = false
}

func (p *prose) withdraw() {
	if p.drafting {
		p.add(withdrawn)
	}
}

func (p *prose) take() string {
	defer p.unsent.Reset()
	return p.unsent.String()
}
