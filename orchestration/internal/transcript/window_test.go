package transcript

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
)

func TestShorteningKeepsTheRequestAndWholeRounds(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var entries []Entry
		var request int64
		for seq := int64(1); seq <= 40; seq++ {
			if seq == 1 || random.IntN(6) == 0 {
				entries, request = append(entries, Entry{Seq: seq, Text: "Do it."}), seq
				continue
			}
			round := Entry{Seq: seq, Reply: &api.ModelReply{}}
			for range 1 + random.IntN(3) {
				round.Reply.Calls = append(round.Reply.Calls, api.ModelCall{Tool: "t"})
				round.Results = append(round.Results, strings.Repeat("x", 1+random.IntN(3000)))
			}
			entries = append(entries, round)
		}
		limit := 2000 + random.IntN(20000)
		kept, from := Shorten(entries, []int64{1, request}, limit)

		require.LessOrEqual(t, Size(kept...), limit, seed)
		has := func(seq int64) bool { return slices.ContainsFunc(kept, func(e Entry) bool { return e.Seq == seq }) }
		require.True(t, has(1) && has(request), seed)
		for seq := from; seq <= 40; seq++ {
			require.True(t, has(seq), seed)
		}
		for _, entry := range kept {
			require.Len(t, entry.Results, len(entries[entry.Seq-1].Results), seed)
		}
	}
}
