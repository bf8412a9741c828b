package config

import (
	"cmp"
	"net/url"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/orchestration/internal/model"
)

const (
	defaultModelTimeout  = 10 * time.Minute
	defaultModelAttempts = 5
)

// Model is an entry of models.
type Model struct {
	Provider    string              `json:"provider"`
	BaseURL     string              `json:"base_url"`
	Model       string              `json:"model"`
	APIKey      string              `json:"api_key"`
	Temperature *float64            `json:"temperature"`
	MaxTokens   int                 `json:"max_tokens"`
	Timeout     configfile.Duration `json:"timeout"`
	Attempts    int                 `json:"attempts"`
}

func (m Model) checked(source *configfile.File, at configfile.Path) Model {
	m.Provider = cmp.Or(m.Provider, "compatible")
	m.Timeout = cmp.Or(m.Timeout, configfile.Duration(defaultModelTimeout))
	m.Attempts = cmp.Or(m.Attempts, defaultModelAttempts)
	if base, err := url.Parse(m.BaseURL); err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		source.Faultf(at.To("base_url"), "must be a URL such as http://127.0.0.1:11434/v1")
	}
	if m.Model == "" {
		source.Faultf(at.To("model"), "must name the provider's model")
	}
	if min(m.Attempts, m.MaxTokens) < 0 {
		source.Faultf(at, "attempts and max_tokens must be positive")
	}
	return m
}

// Endpoints returns the models, ready to be asked.
func (f File) Endpoints() map[string]model.Model {
	endpoints := map[string]model.Model{}
	for name, m := range f.Models {
		endpoints[name] = model.Model{
			Settings: api.ModelSettings{Name: name, Provider: m.Provider, Model: m.Model, Temperature: m.Temperature, MaxTokens: m.MaxTokens},
			BaseURL:  m.BaseURL, APIKey: m.APIKey, Timeout: time.Duration(m.Timeout), Attempts: m.Attempts,
		}
	}
	return endpoints
}
