package record

import (
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"
)

// terms are what the index has of a task: a number for each short piece of its words and of its user's name, and for each tool and decision.
// A task that a search finds has all the terms of that search. The reverse need not hold, so the index only names candidates.
//
// Stored entries depend on how terms are made: never change that.
type terms []uint32

// termKind keeps apart the same characters in different places.
type termKind uint32

const (
	inText termKind = iota
	inUser
	ofTenant
	ofTool
	ofDecision
)

const (
	// termBits keeps the index small. It hides little, since short pieces can be tried out, so an erasure removes the entry.
	termBits = 20
	// A piece has up to three characters. Those of under three bytes are in nearly every task, but a Chinese character may be a rare word.
	pieceCharacters, leastPieceBytes = 3, 3
	// maxTerms bounds the time to store or remove an entry. A task with more has only anySearch, which makes it a candidate of each.
	maxTerms, anySearch = 16_384, 0
	// termsAsked is plenty to tell tasks apart.
	termsAsked = 64
)

func (t *terms) add(kind termKind, value []byte) {
	if len(value) > 0 {
		// In a lower byte of the seed, another kind would only amount to another character.
		*t = append(*t, 1+crc32.Update(uint32(kind)<<24, crc32.IEEETable, value)%(1<<termBits))
	}
}

func (t *terms) addPieces(kind termKind, text string) {
	for field := range strings.FieldsSeq(fold(text)) {
		word := []byte(field)
		for start := range field {
			for end, characters := start, 0; end < len(word) && characters < pieceCharacters; characters++ {
				_, size := utf8.DecodeRune(word[end:])
				if end += size; end-start >= leastPieceBytes {
					t.add(kind, word[start:end])
				}
			}
		}
	}
}

func (t *terms) addDecision(status, tool string) { t.add(ofDecision, []byte(status+" "+tool)) }

func (t terms) distinct() terms {
	slices.Sort(t)
	return slices.Compact(t)
}

// terms returns none if the index cannot help.
func (by Search) terms(tenant string) (t terms) {
	t.addPieces(inText, by.Text)
	t.addPieces(inUser, by.UserPart)
	if by.Decision != "" {
		t.addDecision(by.Decision, by.Tool)
	} else {
		t.add(ofTool, []byte(by.Tool))
	}
	if len(t) == 0 {
		return nil
	}
	t = t.distinct()
	t = t[:min(len(t), termsAsked)]
	t.add(ofTenant, []byte(tenant))
	return t
}
