package config

import (
	"cmp"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/model/openaicompat"
	"callyard.dev/callyard/orchestration/internal/toolsearch"
)

// Embeddings is an endpoint that is compatible with OpenAI's.
type Embeddings struct {
	BaseURL string            `json:"base_url" doc:"Without /embeddings. The default is OpenAI's."`
	Model   string            `json:"model"`
	APIKey  string            `json:"api_key"`
	Headers map[string]string `json:"headers"`
}

func (e *Embeddings) check(source *configfile.File) {
	if e == nil {
		return
	}
	at := configfile.Path{"embeddings"}
	if e.APIKey = strings.TrimSpace(e.APIKey); e.APIKey == "" && e.BaseURL == "" {
		source.Faultf(at.To("api_key"), "is empty, and OpenAI needs one; for another service, give its base_url")
	}
	e.BaseURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(e.BaseURL, "https://api.openai.com/v1"), "/"), "/embeddings")
	if checkURL(source, at.To("base_url"), e.BaseURL); e.Model == "" {
		source.Faultf(at.To("model"), "is missing; name the service's embedding model")
	}
}

// Meanings is nil if the file has no embeddings.
func (f File) Meanings(store toolsearch.Store) *toolsearch.Meanings {
	e := f.Embeddings
	if e == nil {
		return nil
	}
	to := model.Connection{BaseURL: e.BaseURL, APIKey: e.APIKey, Headers: e.Headers}
	return &toolsearch.Meanings{Model: e.BaseURL + " " + e.Model, Embed: openaicompat.Embedder(to, e.Model), Store: store}
}
