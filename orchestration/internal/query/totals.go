package query

import (
	"context"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// TotalFilter selects by a total's name, and by a key. An empty field selects all.
type TotalFilter struct{ Name, Key string }

// Totals lists where the totals in force stand. The cursor is a total's name and a place among its keys.
func (s *Service) Totals(ctx context.Context, by TotalFilter, page Page) (api.List[api.Total], error) {
	list := api.List[api.Total]{Items: []api.Total{}}
	inForce, err := s.InForce(ctx)
	if err != nil {
		return list, err
	}
	if by.Name != "" && inForce.Find(definition.KindTotal, by.Name) == nil {
		return list, contracts.Errorf(contracts.NotFound, "there is no total %q; the totals are %q", text.Clip(by.Name, 100), inForce.Names(definition.KindTotal))
	}
	totals, err := inForce.Totals()
	from, cursor, _ := strings.Cut(page.Cursor, " ")
	totals = slices.DeleteFunc(totals, func(total policy.CompiledTotal) bool {
		return total.Name < from || by.Name != "" && total.Name != by.Name || by.Key != "" && total.Per == ""
	})
	for _, total := range totals {
		if total.Name != from {
			cursor = ""
		}
		if len(list.Items) >= page.Limit {
			list.Next = total.Name + " "
			break
		}
		sums, err := s.sums(ctx, total, by.Key, Page{Cursor: cursor, Limit: page.Limit - len(list.Items)})
		if list.Items = append(list.Items, sums.Items...); sums.Next != "" || err != nil {
			list.Next = total.Name + " " + sums.Next
			return list, err
		}
	}
	return list, err
}

// sums shows a total that has counted nothing as 0, so that it can be told from one that is not in force.
func (s *Service) sums(ctx context.Context, total policy.CompiledTotal, key string, page Page) (api.List[api.Total], error) {
	counting, err := s.record.IsCounting(ctx, total.Name)
	if err != nil {
		return api.List[api.Total]{}, err
	}
	sums, err := s.record.Sums(ctx, state.TotalOf(total), time.Duration(total.Window), key, page)
	if len(sums.Items) == 0 && page.Cursor == "" && sums.Next == "" {
		sums.Items = []api.Total{{Name: total.Name, Tenant: tenancy.Of(ctx).Tenant, Key: key, Value: api.Value("0")}}
	}
	for i := range sums.Items {
		sums.Items[i].Counting = counting
	}
	return sums, err
}
