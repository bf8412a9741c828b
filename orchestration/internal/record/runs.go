package record

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"callyard.dev/callyard/orchestration/internal/playbook"
)

// longRunPrefix makes a long run's doc a list. An earlier release fails on that, where it would take an object for a run that has done nothing.
const longRunPrefix = "["

// longRun is the doc of a run that is stored in parts. Version is new at every write.
type longRun [1]struct {
	playbook.Head
	Version string `json:"version"`
}

func (tx *Tx) saveRun(call string, run playbook.Run) {
	const save = "INSERT INTO runs (call_id, doc) VALUES ($1, $2) ON CONFLICT (call_id) DO UPDATE SET doc = excluded.doc"
	if !run.IsLong() {
		tx.queue(statement{save, []any{call, encode(run)}})
		return
	}
	head, changed, stored := run.Split()
	doc := encode(longRun{{head, NewID("run")}})
	tx.queue(statement{save, []any{call, doc}})
	var rows [][]any
	for name, part := range changed {
		rows = append(rows, []any{call, name, encode(part)})
	}
	tx.queue(inserts("run_parts (call_id, name, doc)", rows, " ON CONFLICT (call_id, name) DO UPDATE SET doc = excluded.doc")...)
	tx.runs.keep(call, doc, stored)
}

// Run returns how far a call to a playbook has come. That may be large, so it is stored apart from the call. It must be cloned before it is moved.
func (r Reader) Run(ctx context.Context, call string) (run playbook.Run, err error) {
	doc, err := one(ctx, r, "run", column[string], "SELECT doc FROM runs WHERE call_id = $1", call)
	switch known, ok := r.runs.find(call, doc); {
	case err != nil:
		return run, err
	case ok:
		return known, nil
	case strings.HasPrefix(doc, longRunPrefix):
		return r.runFromParts(ctx, call)
	}
	err = json.Unmarshal([]byte(doc), &run)
	return run, err
}

// runFromParts reads the doc again, in one statement with the parts, so that they belong together outside a transaction too.
func (r Reader) runFromParts(ctx context.Context, call string) (playbook.Run, error) {
	type row struct {
		name string
		doc  json.RawMessage
	}
	rows, err := all(ctx, r, func(p *row) []any { return []any{&p.name, raw{&p.doc}} },
		"SELECT '', doc FROM runs WHERE call_id = $1 UNION ALL SELECT name, doc FROM run_parts WHERE call_id = $1", call)
	parts := map[string]json.RawMessage{}
	for _, part := range rows {
		parts[part.name] = part.doc
	}
	var stored longRun
	if err := cmp.Or(err, json.Unmarshal(parts[""], &stored)); err != nil {
		return playbook.Run{}, err
	}
	run, err := stored[0].Join(parts)
	if err == nil {
		r.runs.keep(call, string(parts[""]), run)
	}
	return run, err
}

const maxKeptRuns, keepRunFor = 64, time.Minute

// keptRuns are the long runs that this replica has lately read or written. Each counts only while the record has the same doc.
type keptRuns struct {
	mu     sync.Mutex
	byCall map[string]*keptRun
}

type keptRun struct {
	doc    string
	run    playbook.Run
	expiry *time.Timer
}

func (k *keptRuns) find(call, doc string) (playbook.Run, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if kept := k.byCall[call]; kept != nil && kept.doc == doc {
		return kept.run, true
	}
	return playbook.Run{}, false
}

func (k *keptRuns) keep(call, doc string, run playbook.Run) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if kept := k.byCall[call]; kept != nil {
		kept.doc, kept.run = doc, run
		kept.expiry.Reset(keepRunFor)
		return
	} else if len(k.byCall) >= maxKeptRuns {
		return
	} else if k.byCall == nil {
		k.byCall = map[string]*keptRun{}
	}
	k.byCall[call] = &keptRun{doc, run, time.AfterFunc(keepRunFor, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.byCall, call)
	})}
}
