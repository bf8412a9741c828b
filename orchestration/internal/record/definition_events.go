package record

import (
	"context"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// definitionsAsEvents gives the changes of definitions the columns that the audit trail has for a task's events.
const definitionsAsEvents = `(SELECT CAST('` + api.DefinitionsChain + `' AS TEXT) AS task, agent, '' AS end_user, '' AS submitter,
	FALSE AS evaluation, '' AS tool, person, at, seq, doc, hash, tenant FROM definition_events) AS events`

func chainedFields(c *chained) []any { return []any{&c.seq, &c.hash, &c.doc} }

func (t *txn) auditChange(change api.DefinitionChanged) error {
	agent := ""
	if change.Kind == string(definition.KindAgent) {
		agent = change.Name
	}
	return t.audit(&change, agent, change.By)
}

// audit adds an event to the chain. It needs the lock on the definitions.
func (t *txn) audit(data api.EventData, agent, person string) error {
	return t.auditFor("", data, agent, person)
}

// auditFor is audit for an event that one tenant may see too.
func (t *txn) auditFor(tenant string, data api.EventData, agent, person string) error {
	rows, err := all(tenancy.All(t.ctx), t.Reader, chainedFields, "SELECT seq, hash, '' FROM definition_events ORDER BY seq DESC LIMIT 1")
	last := append(rows, chained{})[0]
	event := encode(api.Event{Seq: last.seq + 1, Type: data.EventType(), Time: t.Now, Data: data})
	t.exec("INSERT INTO definition_events (seq, at, agent, person, hash, doc, tenant) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		last.seq+1, micros(t.Now), agent, person, digest(last.hash+event), event, tenant)
	return err
}

func (r Reader) verifyDefinitions(ctx context.Context) (api.Chain, error) {
	if tenancy.Of(ctx).Confined {
		return api.Chain{}, contracts.Errorf(contracts.Forbidden, "all tenants share the chain of the definitions, so only a caller with no tenant may verify it")
	}
	chain := api.Chain{Task: api.DefinitionsChain}
	for after := int64(0); ; {
		rows, err := all(ctx, r, chainedFields, "SELECT seq, hash, doc FROM definition_events WHERE seq > $1 ORDER BY seq LIMIT $2", after, batch)
		for _, row := range rows {
			chain.Events, chain.Head, after = chain.Events+1, digest(chain.Head+row.doc), row.seq
			if chain.AlteredAt == 0 && (row.seq != chain.Events || row.hash != chain.Head) {
				chain.AlteredAt = chain.Events
			}
		}
		if len(rows) < batch {
			return chain, err
		}
	}
}

// HasStartedOn reports whether [Store.StartedOn] was given the same value.
func (r Reader) HasStartedOn(ctx context.Context, file any) (bool, error) {
	count, err := one(ctx, r, "count", column[int], "SELECT count(*) FROM started_files WHERE digest = $1", digest(encode(file)))
	return count > 0, err
}

// StartedOn remembers a file by its digest.
func (s *Store) StartedOn(ctx context.Context, file any) error {
	return s.write(ctx, "INSERT INTO started_files (digest) VALUES ($1) ON CONFLICT DO NOTHING", digest(encode(file)))
}
