package record

import (
	"crypto/ed25519"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/signed"
	"callyard.dev/callyard/orchestration/internal/state"
)

// withoutKey does what anyone can who writes to the database and has read Callyard's code.
func (f *signing) withoutKey(work func()) {
	key := f.signingKey
	f.SignWith(nil)
	work()
	f.SignWith(key)
}

// cut takes a task's last event away, and leaves a chain whose hashes hold.
func (f fixture) cut(id string) {
	f.edit("DELETE FROM events WHERE task = $1 AND seq = 2", id)
	first := must(f.chained(f.Context(), id, 0, 1))[0]
	f.changeDoc(id, func(task *state.Task) { task.LastEvent, task.Head = 1, first.hash })
}

func (f fixture) changeDoc(id string, change func(*state.Task)) {
	require.NoError(f, f.Update(f.Context(), id, writing(func(tx *draft) { change(&tx.changes.Task) })))
}

func tamperingWithTasksIsNamed(plain fixture) {
	f := plain.signing()
	longAgo := time.Now().Add(-48 * time.Hour)
	backdate := func(id string) { f.changeDoc(id, func(task *state.Task) { task.UpdatedAt = longAgo }) }
	retain := func() { require.NoError(f, f.DeleteIdle(f.Context(), time.Now().Add(-time.Hour))) }
	honest := f.ended()
	attacks := []struct {
		problem string
		make    func(id string)
	}{
		{"event 2 was altered", func(id string) {
			f.edit("UPDATE events SET doc = replace(doc, 'refund 20', 'refund 2') WHERE task = $1", id)
		}},
		{"event 1 was altered", func(id string) { f.edit("UPDATE tasks SET doc = '{' WHERE id = $1", id) }},
		{"was cut short: event 2", f.cut},
		{"was rewritten: events 1 to 2", func(id string) { f.cut(id); f.goOn(id) }},
		{"was rewritten: events 1 to 2", func(id string) {
			f.cut(id)
			f.goOn(id)
			f.sign()
			f.goOn(id)
			f.sign()
			f.eraseTask(id)
		}},
		{"was deleted, and not by retention", func(id string) { f.edit("DELETE FROM tasks WHERE id = $1", id) }},
		{"passes for erased", func(id string) { f.withoutKey(func() { f.eraseTask(id) }) }},
		{"passes for erased", func(id string) {
			f.withoutKey(func() { f.eraseTask(id) })
			f.eraseTask(honest)
			f.edit("INSERT INTO receipts SELECT $1, kind, body, signature FROM receipts WHERE subject = $2", id, honest)
		}},
		{"another tenant", func(id string) { f.edit("UPDATE tasks SET tenant = 'rival' WHERE id = $1", id) }},
		{"another tenant", func(id string) {
			f.edit("UPDATE tasks SET tenant = 'rival' WHERE id = $1", id)
			f.eraseTask(id)
			f.edit("UPDATE tasks SET tenant = 'acme' WHERE id = $1", id)
		}},
		{"another user", func(id string) { f.edit("UPDATE tasks SET submitter = 'eve' WHERE id = $1", id) }},
		{"another user", func(id string) { f.changeDoc(id, func(task *state.Task) { task.User = "eve" }) }},
		{"another user", func(id string) { f.edit("UPDATE tasks SET end_user = 'eve' WHERE id = $1", id); f.eraseTask(id) }},
		{"kept out of the checkpoints, from event 3", func(id string) {
			f.goOn(id)
			backdate(id)
			f.edit("UPDATE tasks SET signed = TRUE WHERE id = $1", id)
		}},
		{"was deleted, and not by retention", func(id string) {
			f.edit("INSERT INTO passes (kind, name, token, done) VALUES ('deletion', $1, '', '')", id)
			require.NoError(f, f.FinishErasing(f.Context()))
		}},
		{"", func(id string) { f.goOn(id); backdate(id); f.sign(); retain() }},
		{"was deleted before its time", func(id string) {
			backdate(id)
			f.sign()
			was := must(f.lastHeads(f.Context(), []taskRow{{id: id}}))[id].IdleSince
			f.edit("UPDATE signed_heads SET idle_since = 1 WHERE task = $1", id)
			retain()
			f.edit("UPDATE signed_heads SET idle_since = $1 WHERE task = $2", was, id)
		}},
	}
	ids := make([]string, len(attacks))
	for i, attack := range attacks {
		ids[i] = f.ended()
		f.sign()
		attack.make(ids[i])
	}
	f.goOn(f.ended())
	f.sign()
	faults := f.faults()
	for i, attack := range attacks {
		assert.Contains(f, faults[ids[i]], attack.problem, "attack %d", i)
	}
	assert.Len(f, faults, len(attacks)-1, "nothing else is blamed")
	assert.Equal(f, 1, f.count("tasks WHERE id = '"+ids[len(ids)-2]+"'"), "a forged age deletes nothing")

	require.NoError(f, f.Update(f.Context(), ids[6], (*Tx).ConfirmErasure))
	assert.NotContains(f, f.faults(), ids[6], "an admin has erased it again")
}

func tamperingWithCheckpointsIsNamed(plain fixture) {
	f := plain.signing()
	signer, id := &Signer{Store: f.Store}, f.ended()
	for range 3 {
		f.goOn(id)
		must(f.Pause(f.Context(), api.Pause{By: "root"}, ""))
		require.NoError(f, signer.Sweep(f.Context()))
	}
	remembered := f.verify("").Newest
	_, otherKey, _ := ed25519.GenerateKey(nil)
	second := signed.Statement{Kind: signed.Checkpoint, Number: 2, Previous: signed.Hash(must(f.Checkpoints(f.Context(), Page{Limit: 1})).Items[0].Body)}
	replaceBy := func(s api.Signed) string {
		return "UPDATE checkpoints SET body = '" + s.Body + "', signature = '" + s.Signature + "' WHERE number = 2"
	}
	last := must(all(f.Context(), f.Reader, chainedFields, "SELECT seq, hash, doc FROM definition_events ORDER BY seq"))
	forged := strings.Replace(last[2].doc, "root", "dana", 1)
	tables := []string{"checkpoints", "signed_heads", "definition_events"}
	for _, table := range tables {
		f.edit("CREATE TABLE saved_" + table + " AS SELECT * FROM " + table)
	}
	for attack, problem := range map[string]string{
		"DELETE FROM checkpoints WHERE number = 2":                                "number 2 is missing",
		"DELETE FROM checkpoints WHERE number < 3":                                "numbers 1 to 2 are missing",
		"DELETE FROM checkpoints WHERE number = 3":                                "number 3 is gone",
		"DELETE FROM checkpoints":                                                 "there are none",
		"UPDATE checkpoints SET number = 4 WHERE number = 3":                      "number 4 was signed as number 3",
		"UPDATE checkpoints SET body = replace(body, '\"at\":\"2', '\"at\":\"1')": "number 1 was altered",
		replaceBy(signed.Sign(otherKey, second)):                                  "number 2 is signed with the key",
		replaceBy(signed.Sign(f.signingKey, second)):                              "number 2 was replaced",
		"DELETE FROM signed_heads WHERE checkpoint = 3":                           "has lost or gained a task",
		"UPDATE signed_heads SET erased = TRUE":                                   "has lost or gained a task",
		"DELETE FROM definition_events WHERE seq = 3":                             "was cut short: event 3",
		"UPDATE definition_events SET doc = replace(doc, 'root', 'dana')":         "event 1 was altered",
		"UPDATE definition_events SET doc = '" + forged + "', hash = '" + digest(last[1].hash+forged) + "' WHERE seq = 3": "was rewritten: events 1 to 3",
	} {
		f.edit(attack)
		assert.Contains(f, encode(f.verify(remembered).Faults), problem, attack)
		for _, table := range tables {
			f.edit("DELETE FROM " + table)
			f.edit("INSERT INTO " + table + " SELECT * FROM saved_" + table)
		}
	}
	require.Empty(f, f.verify(remembered).Faults)

	f.edit("DELETE FROM checkpoints WHERE number = 3")
	f.edit("DELETE FROM signed_heads WHERE checkpoint = 3")
	assert.Empty(f, f.faults(), "a rollback cannot be seen from inside")
	f.goOn(id)
	require.NoError(f, signer.Sweep(f.Context()))
	assert.Contains(f, f.faults()["checkpoints"], "number 3 is missing", "but a signer that has lived through it leaves the gap")

	gone, spared := f.ended(), f.ended()
	f.sign()
	f.edit("DELETE FROM tasks WHERE id = $1", gone)
	f.edit("DELETE FROM signed_heads WHERE task = $1", gone)
	assert.Contains(f, f.faults()[gone], "was deleted or replaced, together with")
	assert.NotContains(f, f.faults(), spared)
}

func tamperingWithKeysIsNamed(plain fixture) {
	f := plain.signing()
	create := func() string {
		return must(f.CreateKey(f.Context(), api.NewKey{Name: "bot", Roles: []string{"auditor"}}, NewID("secret"), "root", "")).ID
	}
	var planted string
	f.withoutKey(func() { planted = create() })
	honest, widened, taken, revived := create(), create(), create(), create()
	must(f.ExpireKey(f.Context(), honest, Now().Add(time.Hour), "root", func(api.Key) error { return nil }))
	must(f.RevokeKey(f.Context(), create(), "root"))
	must(f.RevokeKey(f.Context(), revived, "root"))
	f.edit("UPDATE api_keys SET doc = replace(doc, 'auditor', 'admin') WHERE id = $1", widened)
	f.edit("UPDATE api_keys SET digest = $1 WHERE id = $2", digest("mine"), taken)
	f.edit(`UPDATE api_keys SET doc = replace(doc, '"revoked"', '"active"') WHERE id = $1`, revived)
	f.sign()
	faults := f.faults()
	assert.Len(f, faults, 4)
	assert.Contains(f, faults[planted], "no orchestrator with the signing key has created it")
	assert.Contains(f, faults[widened], "is not as it was created")
	assert.Contains(f, faults[taken], "is not as it was created")
	assert.Contains(f, faults[revived], "has been revoked")
	assert.Zero(f, f.count("api_keys WHERE doc LIKE '%secret%' OR digest LIKE '%secret%'"))
}
