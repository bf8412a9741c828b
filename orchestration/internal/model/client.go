// Package model asks OpenAI-compatible endpoints for the next reply.
package model

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

const maxReplyBytes = 16 << 20

// Model is one configured model. Only its Settings are ever recorded.
type Model struct {
	Settings api.ModelSettings
	BaseURL  string
	APIKey   string
	Timeout  time.Duration
	Attempts int
}

// Prompt is all that a request is made from.
type Prompt struct {
	Settings     api.ModelSettings
	Instructions string
	Entries      []transcript.Entry
	Tools        []contracts.Tool
}

// Ask sends one request. Its calls come back without Callyard's ids.
func (m Model) Ask(ctx context.Context, prompt Prompt) (*api.ModelReply, *Failure) {
	ctx, cancel := context.WithTimeout(ctx, m.Timeout)
	defer cancel()
	exchange := &exchange{request: prompt.Body()}
	config := openai.DefaultConfig(m.APIKey)
	config.BaseURL, config.HTTPClient = m.BaseURL, exchange
	_, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, openai.ChatCompletionRequest{})
	if exchange.status == 0 {
		return nil, m.unreachable(err)
	}
	if exchange.status != http.StatusOK {
		return nil, m.refused(exchange.status, exchange.header, exchange.response)
	}
	return m.parseReply(exchange.response)
}

// exchange lets Callyard's own message types through go-openai, whose types
// drop empty content and cannot hold every provider's replies.
type exchange struct {
	request, response []byte
	status            int
	header            http.Header
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(e.request)), nil }
	request.Body, _ = request.GetBody()
	request.ContentLength = int64(len(e.request))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if e.response, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes)); err != nil {
		return nil, err
	}
	e.status, e.header = response.StatusCode, response.Header
	response.Body = http.NoBody
	return response, nil
}
