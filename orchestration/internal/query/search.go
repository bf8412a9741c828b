package query

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
)

// MaxSearchCharacters bounds the text of a search.
const MaxSearchCharacters = 1000

// SearchTime is how long one page of a search goes on looking. Tests shorten it.
var SearchTime = time.Second

// Search is what a list of tasks takes besides its filter.
type Search = record.Search

// Found is a page of a search.
type Found[T any] struct {
	api.List[T]
	// SearchedTo is set if the time was up before the page was full. It is the start of the last task that was looked at.
	SearchedTo time.Time
}

// SearchTasks is [Service.Tasks] for those that have what is searched for.
func (s *Service) SearchTasks(ctx context.Context, among TaskFilter, by Search, page Page) (Found[api.Task], error) {
	return search(ctx, s, among, by, page, s.views)
}

func search[T any](
	ctx context.Context, s *Service, among TaskFilter, by Search, page Page, view func(context.Context, ...state.Task) ([]T, error),
) (found Found[T], _ error) {
	if by.Text = strings.TrimSpace(by.Text); utf8.RuneCountInString(by.Text) > MaxSearchCharacters {
		return found, contracts.Errorf(contracts.Invalid, "the text of a search may have %d characters", MaxSearchCharacters)
	}
	stored, err := s.record.SearchTasks(ctx, among, by, page, SearchTime)
	if err != nil {
		return found, err
	}
	if found.Next = stored.Next; stored.Next != "" && len(stored.Items) < page.Limit {
		found.SearchedTo = record.TimeOfID(stored.Next)
	}
	found.Items, err = view(ctx, stored.Items...)
	return found, err
}
