package toolsearch

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/outside"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/model/openaicompat"
)

type question struct {
	text string
	// pooled says that the right tools are in the pool as this question has them, and not as another defines the same names.
	pooled bool
	// right are the tools that the answer calls.
	right []string
}

func linesOf[T any](t testing.TB, file string) (lines []T) {
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	for line := range strings.Lines(string(content)) {
		var decoded T
		require.NoError(t, json.Unmarshal([]byte(line), &decoded))
		lines = append(lines, decoded)
	}
	return lines
}

// poolBFCL takes the tools of every file, and of those with one name the first. Its questions are those with an answer.
func poolBFCL(t testing.TB) (tools []*definition.Version, questions []question) {
	folder := outside.Path(t, "bfcl")
	files, err := filepath.Glob(filepath.Join(folder, "*.json"))
	require.NoError(t, err)
	described := map[string]string{}
	for _, file := range files {
		right := map[string][]string{}
		if answers := filepath.Join(folder, "possible_answer", filepath.Base(file)); !strings.Contains(file, "irrelevance") {
			for _, answer := range linesOf[struct {
				ID    string
				Calls []map[string]any `json:"ground_truth"`
			}](t, answers) {
				for _, call := range answer.Calls {
					right[answer.ID] = slices.AppendSeq(right[answer.ID], maps.Keys(call))
				}
			}
		}
		for _, entry := range linesOf[struct {
			ID       string
			Question [][]struct{ Role, Content string }
			Function []json.RawMessage
		}](t, file) {
			turn := entry.Question[0]
			q := question{text: turn[len(turn)-1].Content, pooled: true, right: slices.Compact(slices.Sorted(slices.Values(right[entry.ID])))}
			for _, source := range entry.Function {
				var tool struct{ Name, Description string }
				require.NoError(t, json.Unmarshal(source, &tool))
				if first, taken := described[tool.Name]; !taken {
					described[tool.Name] = tool.Description
					tools = append(tools, definition.NewVersion(definition.Ref{Kind: definition.KindTool, Name: tool.Name, Version: 1}, source))
				} else if first != tool.Description && slices.Contains(q.right, tool.Name) {
					q.pooled = false
				}
			}
			if q.right != nil {
				questions = append(questions, q)
			}
		}
	}
	return tools, questions
}

// recall is the share of questions for which a right tool is among those found. With several right ones, all counts those that have every one.
func recall(t testing.TB, s *Service, tools []*definition.Version, questions []question) (some, all float64) {
	for _, q := range questions {
		found := s.Find(t.Context(), catalogOf(tools...), q.text)
		missed := slices.DeleteFunc(slices.Clone(q.right), func(name string) bool { return slices.Contains(found, name) })
		if len(missed) < len(q.right) {
			some += 100 / float64(len(questions))
		}
		if len(missed) == 0 {
			all += 100 / float64(len(questions))
		}
	}
	return some, all
}

// reportRecall returns that of the questions whose own tools are in the pool.
func reportRecall(t *testing.T, s *Service) (some float64) {
	tools, questions := poolBFCL(t)
	for _, asked := range [][]question{questions, slices.DeleteFunc(slices.Clone(questions), func(q question) bool { return !q.pooled })} {
		var all float64
		some, all = recall(t, s, tools, asked)
		t.Logf("%d tools, %d questions: %.1f%% have a right tool, and %.1f%% have all", len(tools), len(asked), some, all)
	}
	return some
}

func TestBFCLByWords(t *testing.T) {
	assert.GreaterOrEqual(t, reportRecall(t, &Service{}), 92.0)
}

func TestBFCLWithEmbeddings(t *testing.T) {
	address, name := os.Getenv("CALLYARD_TEST_EMBEDDINGS_URL"), os.Getenv("CALLYARD_TEST_EMBEDDINGS_MODEL")
	if address == "" {
		t.Skip("CALLYARD_TEST_EMBEDDINGS_URL and CALLYARD_TEST_EMBEDDINGS_MODEL name no embeddings service")
	}
	s := &Service{Meanings: &Meanings{Model: name, Store: &memoryStore{}, Embed: openaicompat.Embedder(model.Connection{BaseURL: address}, name)}}
	tools, _ := poolBFCL(t)
	require.NoError(t, s.Prepare(t.Context(), searchedBy(tools)))
	assert.Greater(t, reportRecall(t, s), reportRecall(t, &Service{}))
}

// BenchmarkSearch asks BFCL's questions of 5,000 tools, which are BFCL's under several names. The embeddings are a test double that takes no time.
func BenchmarkSearch(b *testing.B) {
	pooled, questions := poolBFCL(b)
	tools := make([]*definition.Version, 5000)
	for i := range tools {
		from := pooled[i%len(pooled)]
		tools[i] = definition.NewVersion(definition.Ref{Kind: definition.KindTool, Name: fmt.Sprintf("s%d_%s", i/len(pooled), from.Name), Version: 1}, from.Source)
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			new(Service).Find(b.Context(), catalogOf(tools...), questions[0].text)
		}
	})
	for _, dimensions := range []int{0, 384, 1536} {
		b.Run(fmt.Sprintf("dimensions=%d", dimensions), func(b *testing.B) {
			s := &Service{}
			if dimensions > 0 {
				s.Meanings = &Meanings{Store: &memoryStore{}, Embed: embedBy(func(string) []float32 { return slices.Repeat([]float32{1}, dimensions) })}
			}
			s.Find(b.Context(), catalogOf(tools...), "")
			for i := 0; b.Loop(); i++ {
				s.Find(b.Context(), catalogOf(tools...), questions[i%len(questions)].text)
			}
		})
	}
}
