package workers_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/workers"
	"callyard.dev/callyard/workers/workertest"
)

// Each escape changes this token, but leaves its start.
const userToken = `ya29/a+b"c<d`

var withToken = workers.Call{User: "ann", AccessToken: contracts.NewSecret(userToken)}

func calendar(handler func(ctx context.Context, token string) (any, error)) workers.Tool {
	return workers.Func(workers.Spec{Name: "calendar", Connection: "google"}, func(ctx context.Context, _ struct{}) (any, error) {
		return handler(ctx, workers.CallOf(ctx).AccessToken.Reveal())
	})
}

func TestAToolWithAConnectionGetsTheToken(t *testing.T) {
	var got []string
	tool := calendar(func(_ context.Context, token string) (any, error) {
		got = append(got, token)
		return nil, nil
	})
	workertest.RunAs(t, withToken, tool, `{}`)
	workertest.Run(t, tool, `{}`)
	assert.Equal(t, []string{userToken, workertest.AccessToken}, got)
}

func TestACallPrintsWithoutItsToken(t *testing.T) {
	var out bytes.Buffer
	for _, value := range []any{withToken, &withToken, withToken.AccessToken, struct{ call workers.Call }{withToken}} {
		fmt.Fprintf(&out, "%v %+v %#v %s %q", value, value, value, value, value)
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "call", value)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "call", value)
		require.NoError(t, json.NewEncoder(&out).Encode(value))
	}
	assert.NotContains(t, out.String(), "ya29")
	assert.Contains(t, out.String(), "AccessToken:[secret]")
	assert.True(t, withToken == workers.Call{User: "ann", AccessToken: contracts.NewSecret(userToken)})

	encoded, _ := json.Marshal(withToken)
	var decoded workers.Call
	require.NoError(t, json.Unmarshal(encoded, &decoded))
	assert.Equal(t, workers.Call{User: "ann"}, decoded)
}

func TestTheTokenIsHiddenInAllThatAHandlerSays(t *testing.T) {
	for name, say := range map[string]func(context.Context, string) (any, error){
		"result":   func(_ context.Context, said string) (any, error) { return map[string]string{said: said}, nil },
		"accepted": func(_ context.Context, said string) (any, error) { return nil, workers.Accepted(said) },
		"failure":  func(_ context.Context, said string) (any, error) { return nil, workers.Fail("%s", said) },
		"detail":   func(_ context.Context, said string) (any, error) { return nil, errors.New(said) },
		"panic":    func(_ context.Context, said string) (any, error) { panic(said) },
		"file": func(_ context.Context, said string) (any, error) {
			return workers.File{Name: said, Data: []byte(said)}, nil
		},
		"progress, cut within the token": func(ctx context.Context, said string) (any, error) {
			workers.Progress(ctx, "%s%s", strings.Repeat(".", 987), said)
			return nil, nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := workertest.RunAs(t, withToken, calendar(func(ctx context.Context, token string) (any, error) {
				return say(ctx, fmt.Sprintf("%s %q %s", token, token, url.QueryEscape(token)))
			}), `{}`)
			all := fmt.Sprintf("%s %v %s %s %s", result.Value, result.Error, result.Detail, result.Progress, result.Files)
			assert.NotContains(t, all, "ya29")
			assert.Contains(t, all, "[secret]")
		})
	}
}

func TestARefusedTokenHasHadNoEffect(t *testing.T) {
	refuse := func(context.Context, struct{}) (any, error) {
		return nil, fmt.Errorf("listing events: %w", workers.ErrTokenRefused)
	}
	result := workertest.Run(t, workers.Func(workers.Spec{Name: "calendar", Connection: "google"}, refuse), `{}`)
	assert.Equal(t, contracts.NoEffect, result.Outcome)
	assert.True(t, result.TokenRefused)

	result = workertest.Run(t, workers.Func(workers.Spec{Name: "calendar"}, refuse), `{}`)
	assert.Equal(t, contracts.NoEffect, result.Outcome)
	assert.False(t, result.TokenRefused, "there is no token to replace")
}
