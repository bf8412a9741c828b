package record

import (
	"context"
	"fmt"
	"strings"
)

// fillForSearch starts a task a second. Each has one call, and only the four events that a search reads of it.
// Every tenth has an approved refund too, and every hundredth waits for an approval.
func fillForSearch(ctx context.Context, store *Store, tasks int) {
	hex := func(number string) string {
		if store.barrier != "" {
			return "lpad(to_hex(" + number + "), 12, '0')"
		}
		return "printf('%012x', " + number + ")"
	}
	numbered := fmt.Sprintf(`WITH RECURSIVE n (i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < %d),
		t AS (SELECT i, 'task_' || %s || '70008000000000000000' AS id, 1000000 + i * 7919 %% 9000000 AS ordered,
		%s AS parcel, CASE WHEN i <= %d THEN 'BLACKFRIDAY' ELSE '' END AS coupon FROM n) `,
		tasks, hex(fmt.Sprint(searchEpoch.UnixMilli(), " + i * 1000")), hex("i * 173961102589 % 281474976710597"), tasks/20)
	const (
		intoEvents   = "INSERT INTO events (task, seq, type, parent, digest, hash, at, tool, person, doc, tenant, counts_at, counts) "
		intoCalls    = "INSERT INTO calls (id, task, tool, arguments, identity, state, changed_at, doc, tenant) "
		intoRequests = "INSERT INTO requests (id, task, kind, status, played, role, doc, tenant) "
		write        = "CASE WHEN i = 1 THEN 'close_account' ELSE 'refund' END"
		withWrite    = " FROM t WHERE i = 1 OR i % 10 = 0"
		waits        = "i % 100 = 55"
	)
	var docs string
	for i, event := range [][2]string{
		{"message", `"text":"The sole of my new shoes came loose after a week. Can you help me with ticket #' || i || '#, please?","by":"shop"`},
		{"call.proposed", `"tool":"get_order","tool_version":1,"effect":"read","arguments":{"order_id":' || ordered || '}`},
		{"call.result", `"tool":"get_order","result":{"order_id":' || ordered || ',"status":"delivered","parcel":"' || parcel || '","coupon":"' || coupon || '",` +
			`"items":[{"product":"Trail Runner","size":42,"price":129}]}`},
		{"answer", `"output":"I am sorry about that. A new pair is on its way to you, and you can keep the old one."`},
	} {
		docs += fmt.Sprintf(` WHEN %[1]d THEN '{"seq":%[1]d,"type":"%s","time":"2026-01-01T00:00:00.000000Z","data":{%s}}'`, i+1, event[0], event[1])
	}
	hash, padding := "'"+digest("")+"'", strings.Repeat("x", 600)
	for _, statement := range []string{
		`INSERT INTO tasks (id, agent, end_user, submitter, context, evaluation, status, driven, doc, tenant)
			SELECT id, 'a', 'user' || i || '@example.com', 'shop', '', FALSE, CASE WHEN ` + waits + ` THEN 'waiting' ELSE 'completed' END, FALSE,
			'{"id":"' || id || '","salt":"` + padding + `"}', 'acme' FROM t`,
		intoEvents + "SELECT id, seq, type, '', " + hash + ", " + hash + ", CASE WHEN seq < 4 THEN i END, tool, '', CASE seq" + docs + " END, 'acme', " +
			fmt.Sprintf("CASE WHEN seq = 4 THEN %d + i * 1000000 END, ", searchEpoch.UnixMicro()) +
			`CASE WHEN seq = 4 THEN '{"agent":"a","events":{"started":1,"completed":1}}' END
			FROM t CROSS JOIN (SELECT 1 AS seq, 'message' AS type, '' AS tool UNION ALL SELECT 2, 'call.proposed', 'get_order'
			UNION ALL SELECT 3, 'call.result', 'get_order' UNION ALL SELECT 4, 'answer', '') AS e`,
		intoEvents + "SELECT id, 5, 'call.proposed', '', '', '', i, " + write + ", '', '{}', 'acme', NULL, NULL" + withWrite,
		intoCalls + "SELECT id, id, 'get_order', '', '', 'ended', 0, '{}', 'acme' FROM t",
		intoCalls + "SELECT id || 'w', id, " + write + ", '', '', 'ended', 0, '{}', 'acme'" + withWrite,
		intoRequests + `SELECT id, id, 'approval', CASE WHEN i = 1 THEN 'rejected' WHEN ` + waits + ` THEN 'open' ELSE 'approved' END,
			FALSE, '', '{"task":"' || id || '","tool":"' || ` + write + ` || '"}', 'acme'` + withWrite + " OR " + waits,
	} {
		must(store.db.ExecContext(ctx, numbered+statement))
	}
	if store.barrier != "" {
		must(store.db.ExecContext(ctx, "ANALYZE"))
	}
}
