package openaicompat

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	openai "github.com/sashabaranov/go-openai"

	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/model/transport"
)

// Embedder returns a function that gives one vector for each text.
func Embedder(to model.Connection, name string) func(context.Context, []string) ([][]float32, error) {
	config := openai.DefaultConfig(to.APIKey)
	config.BaseURL, config.HTTPClient = to.BaseURL, transport.Client(to)
	client := openai.NewClientWithConfig(config)
	return func(ctx context.Context, texts []string) ([][]float32, error) {
		answer, err := client.CreateEmbeddings(ctx, openai.EmbeddingRequestStrings{Input: texts, Model: openai.EmbeddingModel(name)})
		if err != nil {
			return nil, withoutQuotes(err)
		}
		vectors := make([][]float32, len(texts))
		for _, item := range answer.Data {
			if item.Index >= 0 && item.Index < len(vectors) {
				vectors[item.Index] = item.Embedding
			}
		}
		for _, vector := range vectors {
			if len(vector) == 0 || len(vector) != len(vectors[0]) {
				return nil, fmt.Errorf("the embeddings service did not give %d vectors of one length", len(texts))
			}
		}
		return vectors, nil
	}
}

// withoutQuotes is for the log. A service's message may quote the key or the query, and an address may hold a secret.
func withoutQuotes(err error) error {
	if refusal, ok := errors.AsType[*openai.APIError](err); ok {
		return errorOfStatus(refusal.HTTPStatusCode)
	} else if refusal, ok := errors.AsType[*openai.RequestError](err); ok {
		return errorOfStatus(refusal.HTTPStatusCode)
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("asking the embeddings service: %w", err)
}

func errorOfStatus(status int) error {
	if status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity {
		return fmt.Errorf("%w, with %d", model.ErrTextRefused, status)
	}
	return fmt.Errorf("the embeddings service answered %d", status)
}
