package api

import "encoding/json"

// Usage counts tokens in the same way for every provider.
type Usage struct {
	InputTokens       int64 `json:"input_tokens" doc:"All of the prompt, cached or not."`
	OutputTokens      int64 `json:"output_tokens" doc:"All of the reply, with its reasoning."`
	CachedInputTokens int64 `json:"cached_input_tokens,omitempty" doc:"The part of input_tokens that was read from the provider's cache."`
	CacheWriteTokens  int64 `json:"cache_write_tokens,omitempty" doc:"The part of input_tokens that was written to that cache."`
	ReasoningTokens   int64 `json:"reasoning_tokens,omitempty" doc:"The part of output_tokens that was reasoning, if the provider says."`

	Cost           json.Number `json:"cost,omitempty" doc:"An exact number, in the currency of the models' prices. It is absent unless a model had a price."`
	UnpricedTokens int64       `json:"unpriced_tokens,omitempty" doc:"Beside a cost: the tokens that it leaves out, because their model had no price."`
}

// Price is that of a million tokens.
type Price struct {
	Input       json.Number `json:"input"`
	CachedInput json.Number `json:"cached_input,omitempty" doc:"The default is input."`
	CacheWrite  json.Number `json:"cache_write,omitempty" doc:"The default is input."`
	Output      json.Number `json:"output"`
}

// UsageTotal is what one agent, model, user, tenant or day has used.
type UsageTotal struct {
	Key       string `json:"key" doc:"It is empty for the tasks that have no agent, user or tenant."`
	Tenant    string `json:"tenant,omitempty" doc:"By user: the user's tenant."`
	Forgotten bool   `json:"forgotten,omitempty" doc:"The user's name is no longer known, since their tasks have been erased or deleted."`
	Replies   int64  `json:"replies"`
	Usage
}
