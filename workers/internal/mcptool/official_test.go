package mcptool

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/testbed/mcpservers"
	"callyard.dev/callyard/workers/internal/secrets"
)

func TestServersOnTheOfficialSDKs(t *testing.T) {
	newest := dialect{protocol: "2026-07-28"}
	for _, language := range []string{"python", "typescript"} {
		t.Run(language+"/stdio", func(t *testing.T) {
			var c Config
			c.Command, c.Env = mcpservers.Command(t, language, "stdio")
			c, err := c.Resolve(t.TempDir())
			require.NoError(t, err)
			r := startIn(context.WithValue(t.Context(), slowStartKey{}, startFor), t, c, nil) // however slowly the program loads
			assert.Equal(t, newest, *r.server.dialect.Load())
			finish, progress := r.callAs("", "whoami", `{}`)
			assert.Contains(t, string(finish.Result), "nobody")
			assert.Equal(t, "Looking (1 of 2)", progress)
		})
		for mode, spoken := range map[string]dialect{"newest": newest, "older": {protocol: olderProtocol}, "sse": {protocol: olderProtocol, sse: true}} {
			t.Run(language+"/"+mode, func(t *testing.T) {
				url := mcpservers.Start(t, language, mode)
				r := start(t, loggedIn(t, url))
				assert.Equal(t, spoken, *r.server.dialect.Load())
				user, err := loggedIn(t, url).OAuth.Tokens(secrets.Set{}).Access(t.Context())
				require.NoError(t, err)
				for token, person := range map[string]string{"": "person 1", user: "person 2"} {
					finish, progress := r.callAs(token, "whoami", `{}`)
					assert.Contains(t, string(finish.Result), person, finish.Error)
					assert.Equal(t, "Looking (1 of 2)", progress)
				}

				r.callAs("", "expire", `{}`)
				finish, _ := r.callAs(user, "whoami", `{}`)
				assert.True(t, finish.TokenRefused, finish.Error)
				finish, _ = r.callAs("", "whoami", `{}`)
				assert.Equal(t, contracts.NoEffect, finish.Outcome, finish.Error)
				r.tools["t"] = r.tools["whoami"]
				assert.Contains(t, string(r.call(`{}`).Result), "person 1", "with a refreshed token")
			})
		}
	}
}
