// Package toolsearch finds, among an agent's tools, those that fit a query: by their words, and by their meaning if there is a service for that.
package toolsearch

import (
	"context"
	"sync"

	"callyard.dev/callyard/orchestration/internal/definition"
)

const (
	// Results is how many tools a search finds at most.
	Results = 5
	// maxIndexes bounds the memory that evaluations, each with tools of its own, can take.
	maxIndexes = 64
)

// Catalog is the tools that one agent may use.
type Catalog struct {
	// Generation is that of the definitions, and Key is the same for catalogs that list the same in it.
	Generation, Key string
	List            func() []*definition.Version
}

// Service is safe for concurrent use. Its zero value ranks by words alone.
type Service struct {
	Meanings *Meanings

	mu         sync.Mutex
	generation string
	indexes    map[string]func() *index
	// documents outlive a generation, since most tools are the same in the next.
	documents sync.Map
}

// Find names the best tools, the best first.
func (s *Service) Find(ctx context.Context, catalog Catalog, query string) []string {
	ix := s.indexOf(catalog)
	scores := ix.scores(query)
	if s.Meanings != nil {
		s.Meanings.addTo(ctx, scores, ix.documents, query)
	}
	return ix.best(query, scores)
}

func (s *Service) indexOf(catalog Catalog) *index {
	s.mu.Lock()
	if s.indexes == nil || s.generation != catalog.Generation || len(s.indexes) >= maxIndexes {
		s.generation, s.indexes = catalog.Generation, map[string]func() *index{}
	}
	if s.indexes[catalog.Key] == nil {
		s.indexes[catalog.Key] = sync.OnceValue(func() *index { return newIndex(s.documentsOf(catalog.List())) })
	}
	build := s.indexes[catalog.Key]
	s.mu.Unlock()
	return build()
}

func (s *Service) documentsOf(versions []*definition.Version) []*document {
	documents := make([]*document, len(versions))
	for i, version := range versions {
		if known, ok := s.documents.Load(version.Ref); ok {
			documents[i] = known.(*document)
		} else if documents[i] = newDocument(version.Name, version.Source); version.Kind != definition.KindInlineTool {
			s.documents.Store(version.Ref, documents[i])
		}
	}
	return documents
}
