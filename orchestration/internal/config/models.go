package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/model/endpoint"
)

const (
	defaultModelTimeout  = 10 * time.Minute
	defaultStallTimeout  = time.Minute
	defaultModelAttempts = 5
)

// Model is an entry of models.
type Model struct {
	Provider   string            `json:"provider"`
	BaseURL    string            `json:"base_url"`
	Model      string            `json:"model"`
	APIKey     string            `json:"api_key"`
	API        string            `json:"api"`
	APIVersion string            `json:"api_version"`
	Headers    map[string]string `json:"headers"`
	Region     string            `json:"region" doc:"For bedrock and vertex."`
	Project    string            `json:"project" doc:"For vertex."`

	Stream        *bool                `json:"stream"`
	Strict        bool                 `json:"strict"`
	CheckCalls    *bool                `json:"check_calls" doc:"Ask again when the user's message leaves doubt about a reply's calls. It helps small models, and is the default for llamacpp and ollama."`
	Temperature   *float64             `json:"temperature"`
	MaxTokens     int                  `json:"max_tokens"`
	ContextWindow int                  `json:"context_window"`
	Extra         map[string]api.Value `json:"extra"`
	Inputs        []string             `json:"inputs" doc:"The kinds of file that the model takes: image, pdf."`
	Price         *api.Price           `json:"price" doc:"What a million tokens cost."`

	Timeout      configfile.Duration `json:"timeout"`
	StallTimeout configfile.Duration `json:"stall_timeout"`
	Attempts     int                 `json:"attempts"`

	missingKey string
}

func (m Model) checked(source *configfile.File, at configfile.Path) Model {
	if m.Provider = cmp.Or(m.Provider, "compatible"); m.Provider == autoProvider {
		m = m.fromEnvironment(source, at)
	}
	provider, known := model.Lookup(m.Provider)
	if !known {
		source.Faultf(at.To("provider"), "%q is none of %s, %s", m.Provider, strings.Join(model.Providers(), ", "), autoProvider)
		return m
	}
	if m.APIKey = strings.TrimSpace(m.APIKey); provider.NeedsKey && m.APIKey == "" && m.BaseURL == "" && m.missingKey == "" {
		source.Faultf(at.To("api_key"), "is empty, and %s needs one", m.Provider)
	}
	m.API = cmp.Or(m.API, model.DefaultFormat(m.Provider, m.Model, m.BaseURL == "" && !m.writtenForChat(provider.Native())))
	m = m.withAddress(source, at, provider)
	if m.Inputs == nil {
		m.Inputs = provider.Inputs(m.API)
	}
	m.Stream, m.CheckCalls = cmp.Or(m.Stream, new(true)), cmp.Or(m.CheckCalls, new(provider.ChecksCalls))
	m.Timeout = cmp.Or(m.Timeout, configfile.Duration(defaultModelTimeout))
	m.StallTimeout = cmp.Or(m.StallTimeout, configfile.Duration(defaultStallTimeout))
	m.Attempts = cmp.Or(m.Attempts, defaultModelAttempts)

	if m.Model == "" {
		source.Faultf(at.To("model"), "must name the provider's model")
	}
	formats := provider.Formats
	if formats == nil {
		formats = endpoint.Formats()
	}
	if !slices.Contains(formats, m.API) {
		source.Faultf(at.To("api"), "is %s, not %q", strings.Join(formats, " or "), m.API)
	}
	for i, kind := range m.Inputs {
		if kind != model.Image && kind != model.PDF {
			source.Faultf(at.To("inputs", i), "is %s or %s, not %q", model.Image, model.PDF, kind)
		}
	}
	checkPrice(source, at.To("price"), m.Price)
	checkPositive(source, at.To("attempts"), m.Attempts)
	checkPositive(source, at.To("max_tokens"), m.MaxTokens)
	if m.ContextWindow != 0 && m.ContextWindow <= m.MaxTokens {
		source.Faultf(at.To("context_window"), "must be positive, and larger than max_tokens")
	}
	m.checkExtra(source, at, provider)
	for name, value := range m.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			source.Faultf(at.To("headers", name), "is not a valid header")
		}
	}
	return m
}

// Endpoints returns the models, ready to be asked.
func (f File) Endpoints() map[string]endpoint.Endpoint {
	endpoints := map[string]endpoint.Endpoint{}
	for name, m := range f.Models {
		// The URL may hold a secret, and settings are recorded.
		urlDigest := sha256.Sum256([]byte(m.BaseURL))
		endpoints[name] = endpoint.Endpoint{
			Settings: api.ModelSettings{
				Name: name, Provider: m.Provider, Model: m.Model, Origin: fmt.Sprintf("%s/%s/%s@%x", m.Provider, m.API, m.Model, urlDigest[:4]),
				API: m.API, Stream: *m.Stream, Strict: m.Strict, CheckCalls: *m.CheckCalls,
				Temperature: m.Temperature, MaxTokens: m.MaxTokens, ContextWindow: m.ContextWindow, Extra: m.Extra,
				Inputs: m.Inputs, Price: m.Price, Revision: model.Revision,
			},
			Connection: model.Connection{
				BaseURL: m.BaseURL, APIKey: m.APIKey, APIVersion: m.APIVersion, Headers: m.Headers,
				Region: m.Region, Project: m.Project, Client: new(model.Reusable),
			},
			Timeout: time.Duration(m.Timeout), StallTimeout: time.Duration(m.StallTimeout), Attempts: m.Attempts,
			MissingKey: m.missingKey, ReasonsUnmarked: new(atomic.Bool),
		}
	}
	return endpoints
}
