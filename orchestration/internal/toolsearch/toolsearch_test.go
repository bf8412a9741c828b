package toolsearch

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/model"
)

func tool(name, description, parameters string) *definition.Version {
	source := `{"description":` + string(jsonx.Must(description)) + `,"parameters":{` + parameters + `}}`
	return definition.NewVersion(definition.Ref{Kind: definition.KindTool, Name: name, Version: 1}, []byte(source))
}

func catalogOf(tools ...*definition.Version) Catalog {
	return Catalog{List: func() []*definition.Version { return tools }}
}

func searchedBy(tools []*definition.Version) definition.Set {
	agent := definition.NewVersion(definition.Ref{Kind: definition.KindAgent, Name: "a", Version: 1}, []byte(`{"tools":["find_tools","*"]}`))
	set := definition.NewSet(append([]*definition.Version{agent}, tools...)...)
	set.Generation = "first"
	return set
}

var shop = []*definition.Version{
	tool("crm.getCustomerByID", "Fetches one record.", ""),
	tool("refund", "Pays money back for an order.", ""),
	tool("refund_status", "Says whether a refund has been paid, or why the refund failed.", ""),
	tool("ship", "Sends a parcel.", `"properties":{"by":{"enum":["courier"]},"to":{"properties":{"postcode":{"description":"In München."}}}}`),
	tool("tenki", "天気を調べる", ""),
	tool("a", "", ""),
}

func TestASearchByWords(t *testing.T) {
	s := &Service{}
	for query, want := range map[string][]string{
		"customers":                  {"crm.getCustomerByID"},
		"paying it back":             {"refund"},
		"which refunds have failed?": {"refund_status", "refund"},
		"refund":                     {"refund", "refund_status"},
		"Courier":                    {"ship"},
		"munchen":                    {"ship"},
		"明日の天気":                      {"tenki"},
		"a":                          {"a"},
		"the weather":                nil,
		"?!":                         nil,
	} {
		assert.Equal(t, want, s.Find(t.Context(), catalogOf(shop...), query), query)
	}
	assert.Empty(t, new(Service).Find(t.Context(), catalogOf(), "refund"))
}

func TestASearchFindsFiveOfWhatIsInForce(t *testing.T) {
	var tools []*definition.Version
	for _, name := range strings.Fields("g f e d c b") {
		tools = append(tools, tool("mail_"+name, "", ""))
	}
	s, later := &Service{}, catalogOf(tools[0])
	assert.Equal(t, strings.Fields("mail_b mail_c mail_d mail_e mail_f"), s.Find(t.Context(), catalogOf(tools...), "mail"))
	later.Generation = "later"
	assert.Equal(t, []string{"mail_g"}, s.Find(t.Context(), later, "mail"))
}

type memoryStore struct{ vectors map[string][]float32 }

func (m *memoryStore) Embeddings(_ context.Context, _ string, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vectors = append(vectors, m.vectors[text])
	}
	return vectors, nil
}

func (m *memoryStore) SaveEmbeddings(_ context.Context, _ string, texts []string, vectors [][]float32) error {
	if m.vectors == nil {
		m.vectors = map[string][]float32{}
	}
	for i, text := range texts {
		m.vectors[text] = vectors[i]
	}
	return nil
}

// embedBy is a test double for an embeddings service.
func embedBy(vector func(text string) []float32) func(context.Context, []string) ([][]float32, error) {
	return func(_ context.Context, texts []string) (vectors [][]float32, _ error) {
		for _, text := range texts {
			vectors = append(vectors, vector(text))
		}
		return vectors, nil
	}
}

func TestASearchByMeaning(t *testing.T) {
	var embedded []string
	store, embed := &memoryStore{}, embedBy(func(text string) []float32 {
		if embedded = append(embedded, text); strings.Contains(text, "parcel") || text == "Paket" {
			return []float32{0, 3}
		}
		return []float32{2, 0}
	})
	s := &Service{Meanings: &Meanings{Store: store, Embed: embed}}
	require.NoError(t, s.Prepare(t.Context(), searchedBy(shop)))
	assert.Equal(t, []string{"ship"}, s.Find(t.Context(), catalogOf(shop...), "Paket"))

	embedded = nil
	restarted := &Service{Meanings: &Meanings{Store: store, Embed: embed}}
	assert.Equal(t, []string{"ship"}, restarted.Find(t.Context(), catalogOf(shop...), "Paket"))
	assert.Equal(t, []string{"Paket"}, embedded, "the tools' vectors are stored")

	restarted.Meanings.Embed = func(context.Context, []string) ([][]float32, error) { return nil, errors.New("it is down") }
	assert.Equal(t, []string{"crm.getCustomerByID"}, restarted.Find(t.Context(), catalogOf(shop...), "customer"), "words decide alone")
}

func TestATextThatIsRefusedCostsNoOtherItsMeaning(t *testing.T) {
	embed := embedBy(func(text string) []float32 {
		if strings.Contains(text, "parcel") || text == "Paket" {
			return []float32{0, 3}
		}
		return []float32{2, 0}
	})
	s := &Service{Meanings: &Meanings{Store: &memoryStore{}, Embed: func(ctx context.Context, texts []string) ([][]float32, error) {
		if strings.Contains(strings.Join(texts, ""), "Customer") {
			return nil, model.ErrTextRefused
		}
		return embed(ctx, texts)
	}}}
	require.NoError(t, s.Prepare(t.Context(), searchedBy(shop)))
	assert.Equal(t, []string{"ship"}, s.Find(t.Context(), catalogOf(shop...), "Paket"))
	assert.Contains(t, s.Find(t.Context(), catalogOf(shop...), "customer"), "crm.getCustomerByID")
}
