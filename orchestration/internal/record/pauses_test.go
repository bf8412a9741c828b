package record

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
)

func pausesChangeTheGeneration(f fixture) {
	ctx, seen := f.Context(), map[string]bool{}
	expect := func(pauses int) {
		require.NoError(f, f.AwaitEarlier(ctx))
		generation, err := f.Generation(ctx)
		require.NoError(f, err)
		assert.NotContains(f, seen, generation)
		seen[generation] = true
		stats, err := f.Stats(ctx)
		require.NoError(f, err)
		assert.Equal(f, pauses, stats.Pauses)
	}
	expect(0)
	var pauses [4]api.Pause
	atOnce(len(pauses), func(i int) {
		var err error
		pauses[i], err = f.Pause(ctx, api.Pause{NewPause: api.NewPause{Reason: "Incident"}, By: "dana"}, "one key")
		assert.NoError(f, err)
	})
	expect(1)
	_, err := f.Resume(ctx, pauses[3].ID, "dana", "")
	require.NoError(f, err)
	expect(0)

	chain, err := f.Verify(ctx, api.DefinitionsChain)
	require.NoError(f, err)
	assert.Equal(f, api.Chain{Task: api.DefinitionsChain, Events: 2, Head: chain.Head}, chain)
}
