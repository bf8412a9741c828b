package record

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// visibility is the condition on which a tenant sees a row of a table, which it calls own.
// In it, ? stands for the tenant, and @ goes before a table's name.
type visibility string

const (
	byColumn visibility = "own.tenant = ?"
	byTask   visibility = "EXISTS (SELECT 1 FROM @tasks t WHERE t.id = own.task AND t.tenant = ?)"
	byCall   visibility = "EXISTS (SELECT 1 FROM @calls c WHERE c.id = own.call_id AND c.tenant = ?)"
	// toAll is for what is no tenant's, and for what is only found by a secret or by a key that has the tenant in it.
	toAll visibility = "TRUE"
	// toNone is for what only the orchestrator's own work reads.
	toNone visibility = ""
)

// tables says of every table who sees its rows. One that is missing here cannot be read for a caller.
var tables = map[string]visibility{
	"activity_sums":     byColumn,
	"api_keys":          byColumn,
	"calls":             byColumn,
	"connections":       byColumn,
	"consents":          byColumn,
	"definition_events": byColumn,
	"eval_runs":         byColumn,
	"events":            byColumn,
	"files":             byColumn,
	"model_usage":       byColumn,
	"requests":          byColumn,
	"search_entries":    byColumn,
	"tasks":             byColumn,
	"total_entries":     byColumn,
	"total_sums":        byColumn,
	"user_tokens":       byColumn,

	"callback_keys":    byTask,
	"canned_results":   byTask,
	"client_tools":     byTask,
	"eval_quotes":      byTask,
	"idempotency_keys": byTask,
	"joins":            byTask,
	"lock_places":      byTask,
	"task_files":       byTask,
	"total_keys":       byTask,
	"undo_tasks":       byTask,

	"chunks":    byCall,
	"results":   byCall,
	"run_parts": byCall,
	"runs":      byCall,

	"file_parts":     "EXISTS (SELECT 1 FROM @files f WHERE f.id = own.file AND f.tenant = ?)",
	"pauses":         "own.tenant IN ('', ?)",
	"slack_messages": "EXISTS (SELECT 1 FROM @requests r WHERE r.id = own.request AND r.tenant = ?)",
	"undo_calls":     "EXISTS (SELECT 1 FROM @undo_tasks u JOIN @tasks t ON t.id = u.task WHERE u.id = own.undo_task AND t.tenant = ?)",

	"activity_progress":      toAll,
	"applications":           toAll,
	"current_definitions":    toAll,
	"definitions":            toAll,
	"definitions_generation": toAll,
	"embeddings":             toAll,
	"gates":                  toAll,
	"names":                  toAll,
	"oauth_clients":          toAll,
	"passes":                 toAll,
	"search_index":           toAll, // SQLite's, which only leads to search_entries
	"sessions":               toAll,
	"workers":                toAll,

	"checkpoints":         toNone,
	"early_outcomes":      toNone,
	"migrations":          toNone,
	"open_request_counts": toNone,
	"outbox":              toNone,
	"receipts":            toNone,
	"replicas":            toNone,
	"signed_heads":        toNone,
	"slack_presses":       toNone,
	"started_files":       toNone,
	"trigger_histories":   toNone,
	"trigger_secrets":     toNone,
}

// wordOrTable matches each word of a query, with the keyword before it that makes it a table.
var wordOrTable = regexp.MustCompile(`(?i)\b(?:(FROM|JOIN|INTO)\s+)?(\w+)`)

// confine rewrites a query so that it finds only the rows within a scope, whatever it asks for.
// Each table that has tenants' rows is hidden behind a WITH clause of the same name, which both databases merge into the query.
func (r Reader) confine(scope tenancy.Scope, query string, args []any) (string, []any, error) {
	if scope == (tenancy.Scope{}) {
		return query, args, nil
	}
	sealed, err := sealedTablesOf(query)
	switch {
	case err != nil || len(sealed) == 0:
		return query, args, err
	case scope.Unidentified:
		return "", nil, fmt.Errorf("the table %s was to be read before the caller was identified", sealed[0])
	case !strings.HasPrefix(strings.TrimSpace(query), "SELECT"):
		return "", nil, fmt.Errorf("only a SELECT can be confined to a tenant's rows of %s", sealed[0])
	}
	place := len(args) + 1
	if len(r.planAnew) > 0 && len(args) > 0 && args[0] == r.planAnew[0] {
		place-- // that one is no value
	}
	spell := strings.NewReplacer("?", fmt.Sprint("$", place), "@", r.realTable)
	views := make([]string, len(sealed))
	for i, table := range sealed {
		views[i] = spell.Replace(fmt.Sprintf("%[1]s AS NOT MATERIALIZED (SELECT * FROM @%[1]s own WHERE %[2]s)", table, tables[table]))
	}
	return "WITH " + strings.Join(views, ", ") + " " + query, append(slices.Clip(args), scope.Tenant), nil
}

// sealedTablesOf takes any word that is a table's name for that table. Hiding one too many does no harm.
func sealedTablesOf(query string) (sealed []string, _ error) {
	for _, match := range wordOrTable.FindAllStringSubmatch(query, -1) {
		word := strings.ToLower(match[2])
		switch seen, known := tables[word]; {
		case seen == toNone && (known || match[1] != ""):
			return nil, fmt.Errorf("the table %s cannot be read for a caller; see record/tenants.go", word)
		case known && seen != toAll && !slices.Contains(sealed, word):
			sealed = append(sealed, word)
		}
	}
	return sealed, nil
}

// useTenantIndex lets a tenant's list use the indexes that begin with the tenant. They leave out the rows that have none, and so
// need this term. It is no part of every query, since SQLite would then read all of a tenant's rows to find one task's.
func (f *filter) useTenantIndex(ctx context.Context, table string) {
	if tenancy.Of(ctx).Tenant != "" {
		f.require(table + ".tenant <> ''")
	}
}
