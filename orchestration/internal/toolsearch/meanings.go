package toolsearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/model"
)

const (
	// maxSummaryBytes fits the 512 tokens that small models take.
	maxSummaryBytes = 1000
	batchSize       = 32
	// searchTimeout is how long a model's round may wait for the service. After that, words alone decide.
	searchTimeout = 5 * time.Second
	// rankOffset evens out the first places, so that a tool which both rankings like beats one that a single ranking loves.
	rankOffset = 10
)

// Store keeps embeddings by their text, so that no replica and no restart asks for them again.
type Store interface {
	// Embeddings has nil for a text that it lacks.
	Embeddings(ctx context.Context, model string, texts []string) ([][]float32, error)
	SaveEmbeddings(ctx context.Context, model string, texts []string, vectors [][]float32) error
}

// Meanings ranks tools by their embeddings.
type Meanings struct {
	// Model tells this service's vectors from those of any other.
	Model string
	Embed func(ctx context.Context, texts []string) ([][]float32, error)
	Store Store

	// vectors has them, at length 1, by their text.
	vectors sync.Map
	// prepared is the generation whose tools all have theirs. Only the sweep touches it.
	prepared string
}

// Prepare is a sweep. It embeds the tools of the agents that search, so that a search need only embed its query.
func (s *Service) Prepare(ctx context.Context, inForce definition.Set) error {
	if s.Meanings.prepared == inForce.Generation {
		return nil
	}
	var searched []*definition.Version
	for version := range inForce.All(definition.KindAgent) {
		agent, _ := version.Agent()
		for _, kind := range []definition.Kind{definition.KindTool, definition.KindPlaybook} {
			for tool := range inForce.All(kind) {
				if slices.Contains(agent.Tools, toolnames.FindTools) && agent.Tools.Match(tool.Name) {
					searched = append(searched, tool)
				}
			}
		}
	}
	_, missing := s.Meanings.known(s.documentsOf(searched))
	err := s.Meanings.learn(ctx, missing)
	if err == nil {
		s.Meanings.prepared = inForce.Generation
	} else if _, left := s.Meanings.known(s.documentsOf(searched)); ctx.Err() != nil && len(left) < len(missing) {
		return nil // the next sweep goes on from here
	}
	return err
}

// known returns the documents' vectors, and the texts of those that have none.
func (m *Meanings) known(documents []*document) (vectors [][]float32, missing []string) {
	vectors = make([][]float32, len(documents))
	for i, d := range documents {
		if vector := d.vector.Load(); vector != nil {
			vectors[i] = *vector
		} else if vector, ok := m.vectors.Load(d.summary); ok {
			vectors[i] = vector.([]float32)
			d.vector.Store(&vectors[i])
		} else {
			missing = append(missing, d.summary)
		}
	}
	return vectors, slices.Compact(slices.Sorted(slices.Values(missing)))
}

func (m *Meanings) learn(ctx context.Context, texts []string) error {
	for batch := range slices.Chunk(texts, batchSize) {
		vectors, err := m.Store.Embeddings(ctx, m.Model, batch)
		if err == nil && slices.ContainsFunc(vectors, func(vector []float32) bool { return vector == nil }) {
			if vectors, err = m.Embed(ctx, batch); err == nil {
				err = m.Store.SaveEmbeddings(ctx, m.Model, batch, vectors)
			} else if errors.Is(err, model.ErrTextRefused) {
				vectors, err = nil, m.learnByHalves(ctx, batch)
			}
		}
		if err != nil {
			return err
		}
		for i, vector := range vectors {
			m.vectors.Store(batch[i], normalized(vector))
		}
	}
	return nil
}

// learnByHalves finds the text for which a batch was refused, so that it does not cost the other tools their vectors.
func (m *Meanings) learnByHalves(ctx context.Context, batch []string) error {
	// A service that takes nothing, as under a wrong model's name, says nothing of the texts.
	if _, err := m.Embed(ctx, []string{"tool"}); err != nil {
		return err
	}
	if len(batch) > 1 {
		return cmp.Or(m.learn(ctx, batch[:len(batch)/2]), m.learn(ctx, batch[len(batch)/2:]))
	}
	name, _, _ := strings.Cut(batch[0], ":")
	slog.WarnContext(ctx, "the embeddings service refuses a tool's text, so only its words can find it", "tool", name)
	m.vectors.Store(batch[0], []float32{})
	return nil
}

// addTo mixes the likeness in meaning into scores by words. If that cannot be had, it leaves them as they are.
func (m *Meanings) addTo(ctx context.Context, scores []float32, documents []*document, query string) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	likeness, err := m.likeness(ctx, documents, query)
	if err != nil {
		slog.WarnContext(ctx, "a search for tools has ranked by words alone", "error", err)
		return
	}
	// Models differ in the range of their likenesses, so only the ranks count.
	byRank(scores)
	byRank(likeness)
	for i := range scores {
		scores[i] += likeness[i]
	}
}

func (m *Meanings) likeness(ctx context.Context, documents []*document, query string) ([]float32, error) {
	vectors, missing := m.known(documents)
	if len(missing) > 0 {
		if err := m.learn(ctx, missing); err != nil {
			return nil, fmt.Errorf("embedding %d tools: %w", len(missing), err)
		}
		vectors, _ = m.known(documents)
	}
	asked, err := m.Embed(ctx, []string{text.Head(query, maxSummaryBytes)})
	if err != nil {
		return nil, err
	}
	likeness := make([]float32, len(vectors))
	for i, vector := range vectors {
		if len(vector) > 0 && len(vector) != len(asked[0]) {
			return nil, fmt.Errorf("the service now gives %d dimensions, and gave %d under the same model's name", len(asked[0]), len(vector))
		}
		likeness[i] = dot(vector, asked[0][:len(vector)])
	}
	return likeness, nil
}

// byRank replaces each score above 0 by one that depends only on its place.
func byRank(scores []float32) {
	sorted := slices.Sorted(slices.Values(scores))
	for i, score := range scores {
		if scores[i] = 0; score > 0 {
			lower, _ := slices.BinarySearch(sorted, score)
			scores[i] = 1 / float32(rankOffset+len(sorted)-1-lower)
		}
	}
}

func normalized(vector []float32) []float32 {
	length := float32(math.Sqrt(float64(dot(vector, vector))))
	for i := range vector {
		vector[i] /= max(length, math.SmallestNonzeroFloat32)
	}
	return vector
}

// dot keeps four sums, so that no addition waits for the one before.
func dot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
	}
	for i := range a {
		s0 += a[i] * b[i]
	}
	return s0 + s1 + s2 + s3
}
