package record

import (
	"context"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// placesListed are the holder, and the first ten that wait.
const placesListed = 11

type lockLine struct {
	digest string
	length int
}

// Locks lists the locks that calls have, in the order of their digests. With awaited, it leaves out those for which none waits.
func (r Reader) Locks(ctx context.Context, awaited bool, page Page) (api.List[api.Lock], error) {
	shortest := 1
	if awaited {
		shortest = 2
	}
	lines, err := all(ctx, r, func(l *lockLine) []any { return []any{&l.digest, &l.length} },
		"SELECT value_digest, count(*) FROM lock_places WHERE value_digest > $1 GROUP BY value_digest HAVING count(*) >= $2"+orderAndLimit("value_digest", page),
		page.Cursor, shortest)
	found := paged(lines, page, func(l lockLine) string { return l.digest })
	list := api.List[api.Lock]{Items: []api.Lock{}, Next: found.Next}
	for _, line := range found.Items {
		lock, err := r.lockOf(ctx, line)
		if err != nil {
			return list, err
		}
		if lock.Holder.Call != "" { // or it has been given up meanwhile
			list.Items = append(list.Items, lock)
		}
	}
	return list, err
}

func (r Reader) lockOf(ctx context.Context, line lockLine) (lock api.Lock, _ error) {
	calls, err := all(ctx, r, func(c *call.Call) []any { return []any{doc{c}, &lock.Tenant} },
		"SELECT c.doc, c.tenant FROM lock_places p JOIN calls c ON c.id = p.call_id WHERE p.value_digest = $1 ORDER BY p.position LIMIT $2", line.digest, placesListed)
	if len(calls) == 0 {
		return lock, err
	}
	lock.Holder, lock.Next = api.LockPlace{Task: calls[0].Task, Call: calls[0].ID, Tool: calls[0].Tool}, []api.LockPlace{}
	for _, c := range calls[1:] {
		lock.Next = append(lock.Next, api.LockPlace{Task: c.Task, Call: c.ID, Tool: c.Tool, Since: c.Since})
	}
	if lock.Waiting = len(lock.Next); len(calls) == placesListed {
		lock.Waiting = max(lock.Waiting, line.length-1)
	}
	// The line has only a digest, so the value goes with the calls that name it.
	values := calls[0].Locks
	if at := slices.IndexFunc(values, func(value string) bool { return digest(tenancy.Key(lock.Tenant, value)) == line.digest }); at >= 0 {
		lock.Value = values[at]
	}
	return lock, err
}
