package record

import (
	"cmp"
	"context"

	"callyard.dev/callyard/contracts/api"
)

// newestUnfinished reads only indexes of what is open, so its cost grows neither with what has ended nor with a filter's misses.
const newestUnfinished = `
	SELECT id FROM (SELECT id FROM tasks WHERE status = 'running' AND id < $1 ORDER BY id DESC LIMIT $2) AS running UNION
	SELECT id FROM (SELECT id FROM tasks WHERE status = 'waiting' AND id < $1 ORDER BY id DESC LIMIT $2) AS waiting UNION
	SELECT task FROM (SELECT DISTINCT task FROM calls WHERE state <> 'ended' AND task < $1 ORDER BY task DESC LIMIT $2) AS open_calls
	ORDER BY id DESC LIMIT $2`

// afterEveryTask sorts after every task's id.
const afterEveryTask = "u"

// Unfinished looks at one batch of the tasks that have not ended or have an open call, newest first, and lists those
// that match. With a tool, one of the open calls must be to it. A page may be empty although others follow.
func (r Reader) Unfinished(ctx context.Context, by TaskFilter, tool, cursor string) (page api.List[string], err error) {
	ids, err := all(ctx, r, column[string], newestUnfinished, cmp.Or(cursor, afterEveryTask), batch)
	if len(ids) == 0 || err != nil {
		return page, err
	}
	if len(ids) == batch {
		page.Next = ids[batch-1]
	}
	f := by.filter()
	f.addOneOf("id", ids)
	if tool != "" {
		f.require("EXISTS (SELECT 1 FROM calls WHERE task = tasks.id AND state <> 'ended' AND tool = %s)", tool)
	}
	page.Items, err = all(ctx, r, column[string], "SELECT id FROM tasks"+f.where()+" ORDER BY id DESC", f.args...)
	return page, err
}
