package playbook

import (
	"encoding/json"
	"slices"

	"callyard.dev/callyard/internal/jsonx"
)

// pageSize is how many of a list's members are copied and stored when one of them changes.
const pageSize = 32

// list is a slice in pages. A clone shares each page until it changes it, so a move costs the same in a long run as in a short one.
type list[T any] struct {
	pages [][]T
	// shared are the pages of the list that this one is a clone of.
	shared [][]T
}

func listOf[T any](members []T) list[T] {
	return list[T]{pages: slices.Collect(slices.Chunk(members, pageSize))}
}

func (l list[T]) clone() list[T] { return list[T]{slices.Clone(l.pages), l.pages} }

func (l list[T]) isShared(page int) bool {
	return page < len(l.shared) && &l.pages[page][0] == &l.shared[page][0]
}

func (l list[T]) len() int {
	if len(l.pages) == 0 {
		return 0
	}
	return (len(l.pages)-1)*pageSize + len(l.pages[len(l.pages)-1])
}

// at returns a member that must not be changed.
func (l list[T]) at(i int) *T { return &l.pages[i/pageSize][i%pageSize] }

// edit returns a member that may be changed.
func (l list[T]) edit(i int) *T { return &l.own(i / pageSize)[i%pageSize] }

func (l list[T]) own(page int) []T {
	if l.isShared(page) {
		l.pages[page] = slices.Clone(l.pages[page])
	}
	return l.pages[page]
}

func (l *list[T]) add(member T) {
	if last := len(l.pages) - 1; l.len()%pageSize == 0 {
		l.pages = append(l.pages, []T{member})
	} else {
		l.pages[last] = append(l.own(last), member)
	}
}

// all returns a copy.
func (l list[T]) all() []T { return slices.Concat(l.pages...) }

func (l list[T]) IsZero() bool                 { return len(l.pages) == 0 }
func (l list[T]) MarshalJSON() ([]byte, error) { return jsonx.Marshal(l.all()) }

func (l *list[T]) UnmarshalJSON(text []byte) error {
	var members []T
	err := json.Unmarshal(text, &members)
	*l = listOf(members)
	return err
}
