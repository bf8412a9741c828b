package toolsearch

import (
	"math"
	"slices"
	"strings"
)

// The ranking by words is BM25F: a term's counts in the parts are weighed and evened out for their lengths, and then saturate together.
const (
	saturation  = 0.8
	lengthShare = 0.5
	// A number in a query is mostly an argument's value.
	numberWeight = 0.3
	// The first letters of a word also count, since a stemmer keeps multiply and multiplication apart.
	startLetters, startWeight, startMark = 4, 0.4, "~"
)

var partWeights = [parts]float64{inName: 3, inDescription: 1, inParameters: 0.5}

// index has the documents by name, and for each term what it adds to their scores.
type index struct {
	documents []*document
	postings  map[string][]posting
}

type posting struct {
	document int32
	score    float32
}

func newIndex(documents []*document) *index {
	slices.SortFunc(documents, func(a, b *document) int { return strings.Compare(a.name, b.name) })
	var meanLength [parts]float64
	for _, d := range documents {
		for part, terms := range d.terms {
			meanLength[part] += float64(len(terms)) / float64(len(documents))
		}
	}
	ix := &index{documents, map[string][]posting{}}
	for at, d := range documents {
		counts := map[string]float64{}
		for part, terms := range d.terms {
			weight := partWeights[part] / (1 - lengthShare + lengthShare*float64(len(terms))/meanLength[part])
			for _, term := range withStarts(terms) {
				counts[term] += weight
			}
		}
		for term, count := range counts {
			ix.postings[term] = append(ix.postings[term], posting{int32(at), float32(count / (count + saturation))})
		}
	}
	for term, postings := range ix.postings {
		rarity := math.Log(1 + (float64(len(documents)-len(postings))+0.5)/(float64(len(postings))+0.5))
		if strings.HasPrefix(term, startMark) {
			rarity *= startWeight
		} else if isNumber(term) {
			rarity *= numberWeight
		}
		for i := range postings {
			postings[i].score *= float32(rarity)
		}
	}
	return ix
}

func isNumber(term string) bool { return term[0] <= '9' }

// withStarts adds the first letters of each word as a term of their own.
func withStarts(terms []string) []string {
	all := slices.Clone(terms)
	for _, term := range terms {
		if letters := []rune(term); len(letters) >= startLetters && !isNumber(term) {
			all = append(all, startMark+string(letters[:startLetters]))
		}
	}
	return all
}

// scores has one for each document. It is 0 for one that shares no word with the query.
func (ix *index) scores(query string) []float32 {
	scores := make([]float32, len(ix.documents))
	for _, term := range slices.Compact(slices.Sorted(slices.Values(withStarts(queryTerms(query))))) {
		for _, p := range ix.postings[term] {
			scores[p.document] += p.score
		}
	}
	return scores
}

// best names the documents with the highest scores above 0. A query that is a tool's name finds that first.
func (ix *index) best(query string, scores []float32) (names []string) {
	if at, found := slices.BinarySearchFunc(ix.documents, strings.TrimSpace(query), func(d *document, name string) int { return strings.Compare(d.name, name) }); found {
		scores[at] = math.MaxFloat32
	}
	for len(names) < min(Results, len(scores)) {
		at := slices.Index(scores, slices.Max(scores))
		if scores[at] <= 0 {
			break
		}
		names, scores[at] = append(names, ix.documents[at].name), 0
	}
	return names
}
