package e2e

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
)

var (
	connectedTools      = []string{"crm_find, effect: read, connection: crm", "wiki_find, effect: read, connection: wiki"}
	statesOfConnections = []storedState{{
		name: "a call that waits for a connection, before one whose token is stored",
		leave: func(w *world) string {
			w.worker(connectedTools...).Stop()
			_, err := w.StoreTokens(w.ctx, "ada", "wiki", api.Tokens{AccessToken: "stored-before"})
			require.NoError(w.t, err)
			return w.waitingAfter("crm_find {}\nwiki_find {}")
		},
		finish: func(w *world, task string) {
			w.worker(connectedTools...)
			_, err := w.StoreTokens(w.ctx, "ada", "crm", api.Tokens{AccessToken: "stored-after"})
			require.NoError(w.t, err)
			w.outputOnceWoken(task)
			assert.Equal(w.t, "Bearer stored-before", w.hitsOf("wiki_find")[0].header.Get("Authorization"))
			w.ran("crm_find", "{}")
			w.ran("wiki_find", "{}")
		},
	}}
)
