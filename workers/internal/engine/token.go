package engine

import (
	"context"
	"encoding/json"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/workers/internal/secrets"
)

// TokenRefused says that the service did not take the user's token, and so did nothing.
func TokenRefused(message string) *Verdict {
	return &Verdict{Outcome: contracts.NoEffect, TokenRefused: true, Message: message}
}

// withoutToken is the report of an attempt whose handler must not run. In an upgrade, the next may reach a newer replica.
func withoutToken(connection string) contracts.Finish {
	return contracts.Finish{Outcome: contracts.NoEffect, Error: contracts.Errorf(contracts.ToolError,
		"The tool did not run: it needs the user's token for the connection %q, and the orchestrator gave none. "+
			"The orchestrator may be of a release without connections.", connection)}
}

// Hide replaces the token of the context's attempt. Hide a text before you shorten it, or a part of the token may be left.
func Hide(ctx context.Context, text string) string { return hidden(ctx).Hide(text) }

func hidden(ctx context.Context) *secrets.Set {
	var set secrets.Set
	set.Add(CallOf(ctx).AccessToken.Reveal())
	return &set
}

func hideInResult(ctx context.Context, result json.RawMessage) json.RawMessage {
	if CallOf(ctx).AccessToken.Reveal() == "" {
		return result
	}
	if clean := Hide(ctx, string(result)); clean != string(result) {
		return jsonx.FromOutput([]byte(clean)) // a token of digits may have stood in a number
	}
	return result
}
