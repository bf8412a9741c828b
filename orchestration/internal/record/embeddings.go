package record

import (
	"context"
	"encoding/binary"
	"slices"
)

func embeddingDigests(model string, texts []string) []string {
	digests := make([]string, len(texts))
	for i, text := range texts {
		digests[i] = digest(encode([]string{model, text}))
	}
	return digests
}

// Embeddings has nil for a text that has none.
func (r Reader) Embeddings(ctx context.Context, model string, texts []string) ([][]float32, error) {
	type row struct {
		digest string
		vector []byte
	}
	digests := embeddingDigests(model, texts)
	places, args := placeholders(nil, digests)
	rows, err := all(ctx, r, func(r *row) []any { return []any{&r.digest, &r.vector} }, "SELECT digest, vector FROM embeddings WHERE digest IN ("+places+")", args...)
	vectors := make([][]float32, len(texts))
	for _, stored := range rows {
		vector := make([]float32, len(stored.vector)/4)
		_, _ = binary.Decode(stored.vector, binary.LittleEndian, vector) // the sizes fit
		vectors[slices.Index(digests, stored.digest)] = vector
	}
	return vectors, err
}

// SaveEmbeddings keeps one vector for each text.
func (s *Store) SaveEmbeddings(ctx context.Context, model string, texts []string, vectors [][]float32) error {
	return s.transact(ctx, func(t *txn) error {
		for i, key := range embeddingDigests(model, texts) {
			encoded, _ := binary.Append(nil, binary.LittleEndian, vectors[i]) // the size is fixed
			t.exec("INSERT INTO embeddings (digest, vector) VALUES ($1, $2) ON CONFLICT DO NOTHING", key, encoded)
		}
		return nil
	})
}
