package signed

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"callyard.dev/callyard/contracts/api"
)

// checkpoints is the subject of a fault of theirs.
const checkpoints = "checkpoints"

// Verifier is given all checkpoints in order, then the tasks in the order of their ids, and the rest in any.
type Verifier struct {
	keys   []ed25519.PublicKey
	result api.Verification

	remembered     string
	rememberedAt   int64
	valid          map[int64]*checked
	last           int64
	lastHash       string
	covers         time.Time
	definitionsBad bool
	// refusal is why the last checkpoint was not valid, so that a run of them is reported once.
	refusal string
}

// checked is a checkpoint with a good signature.
type checked struct {
	at            time.Time
	signed, found string // digests of its tasks
}

var checkpointName = regexp.MustCompile(`^([1-9]\d{0,17}):[0-9a-f]{64}$`)

// NewVerifier takes the [Name] of a checkpoint that must still be there, or none.
func NewVerifier(keys []ed25519.PublicKey, remembered string) (*Verifier, error) {
	if len(keys) == 0 || slices.ContainsFunc(keys, func(key ed25519.PublicKey) bool { return len(key) != ed25519.PublicKeySize }) {
		return nil, errors.New("signatures are checked with one or more public keys of Ed25519")
	}
	v := &Verifier{keys: keys, remembered: remembered, valid: map[int64]*checked{}, result: api.Verification{Faults: []api.AuditFault{}}}
	if parts := checkpointName.FindStringSubmatch(remembered); parts != nil {
		v.rememberedAt, _ = strconv.ParseInt(parts[1], 10, 64)
	} else if remembered != "" {
		return nil, fmt.Errorf("%q is not a checkpoint as NUMBER:HASH, which is how verify and the orchestrator's log print one", remembered)
	}
	return v, nil
}

func (v *Verifier) fault(subject, format string, args ...any) {
	v.result.Faults = append(v.result.Faults, api.AuditFault{Subject: subject, Problem: fmt.Sprintf(format, args...)})
}

// Checkpoint checks the next one.
func (v *Verifier) Checkpoint(c api.Checkpoint) {
	previous, previousHash := v.last, v.lastHash
	v.last, v.lastHash = c.Number, Hash(c.Body)
	if c.Number == previous+2 {
		v.fault(checkpoints, "number %d is missing", previous+1)
	} else if c.Number > previous+2 {
		v.fault(checkpoints, "numbers %d to %d are missing", previous+1, c.Number-1)
	}
	s, err := open(v.keys, Checkpoint, c.Signed)
	if err == nil && s.Number != c.Number {
		err = fmt.Errorf("was signed as number %d", s.Number)
	}
	switch {
	case err != nil && err.Error() != v.refusal:
		v.refusal = err.Error()
		v.fault(checkpoints, "number %d %v", c.Number, err)
		return
	case err != nil:
		return
	case c.Number == previous+1 && v.refusal == "" && s.Previous != previousHash:
		v.fault(checkpoints, "number %d was replaced: number %d follows another", previous, c.Number)
	}
	v.refusal, v.valid[c.Number] = "", &checked{at: s.At, signed: s.Heads}
	v.result.Newest, v.result.NewestAt = Name(c.Number, v.lastHash), s.At
	if len(v.valid) == 1 {
		v.result.FirstAt = s.At
	}
	if v.result.Newest == v.remembered {
		v.remembered = ""
	}
	if !s.Covers.IsZero() {
		v.covers = s.Covers
	}
	for _, task := range c.Lost {
		if slices.Contains(s.NewTasks, task) {
			v.fault(task, "was deleted or replaced, together with what checkpoint %d says of it", c.Number)
		}
	}
	if c.DefinitionsFound != s.DefinitionsHead && !v.definitionsBad {
		v.definitionsBad = true
		v.fault(api.DefinitionsChain, "%s", notAsSigned(c.DefinitionsFound, s.DefinitionEvents, c.Number))
	}
}

func notAsSigned(found string, events, checkpoint int64) string {
	if found == "" {
		return fmt.Sprintf("was cut short: event %d, which checkpoint %d covers, is gone", events, checkpoint)
	}
	return fmt.Sprintf("was rewritten: events 1 to %d are not those that checkpoint %d covers", events, checkpoint)
}

// Through is the last checkpoint, or 0 if none is valid and there is nothing to check the rest against.
func (v *Verifier) Through() int64 {
	if len(v.valid) == 0 {
		return 0
	}
	return v.last
}

// Chain takes what the orchestrator has found by computing a chain's hashes again.
func (v *Verifier) Chain(chain api.Chain) {
	if chain.AlteredAt != 0 {
		v.fault(chain.Task, "%s", Alteration(chain))
	}
}

// Alteration says what is wrong with a chain that does not hold.
func Alteration(chain api.Chain) string {
	if chain.AlteredFile != "" {
		return fmt.Sprintf("the file %s of event %d was altered or is missing", chain.AlteredFile, chain.AlteredAt)
	}
	return fmt.Sprintf("event %d was altered or is missing", chain.AlteredAt)
}

// Key checks a stored API key.
func (v *Verifier) Key(key api.SignedKey) {
	switch receipt, ok := v.receipt(APIKey, key.ID, key.Creation); {
	case !ok:
		v.fault(key.ID, "lets %q in, and no orchestrator with the signing key has created it", key.Name)
	case receipt.Digest != key.Digest:
		v.fault(key.ID, "lets %q in, and is not as it was created", key.Name)
	case key.Revived:
		v.fault(key.ID, "lets %q in, though by the audit trail it has been revoked or has expired", key.Name)
	}
}

func (v *Verifier) receipt(kind Kind, subject string, in *api.Signed) (_ Statement, ok bool) {
	if in == nil {
		return Statement{}, false
	}
	s, err := open(v.keys, kind, *in)
	return s, err == nil && s.Subject == subject
}

// Result ends the check.
func (v *Verifier) Result() api.Verification {
	for _, number := range slices.Sorted(maps.Keys(v.valid)) {
		if c := v.valid[number]; c.found != c.signed {
			v.fault(checkpoints, "number %d, of %s, has lost or gained a task, or what it says of one was altered", number, c.at.Format(time.RFC3339))
		}
	}
	if len(v.valid) == 0 && len(v.result.Faults) == 0 {
		v.fault(checkpoints, "there are none: either they were deleted, or no orchestrator has had audit.signing_key")
	}
	if v.remembered != "" {
		v.fault(checkpoints, "number %d is gone, or is not the one that you remember: the database was rolled back", v.rememberedAt)
	}
	return v.result
}
