package signed

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// Kind keeps one statement from passing for another.
type Kind string

// The kinds. All but the first are receipts: the orchestrator signs those in the transaction in which it does
// what they say, so that it never vouches for a row that it has only found.
const (
	Checkpoint Kind = "checkpoint"
	Erasure    Kind = "erasure"
	Deletion   Kind = "deletion"
	APIKey     Kind = "key"
)

// Statement is the body of an [api.Signed]. It is stored, so a member's tag must never change.
type Statement struct {
	Kind Kind      `json:"kind"`
	Key  string    `json:"key"`
	At   time.Time `json:"at"`

	// These are a checkpoint's. Previous is the [Hash] of the one before, and Heads is what [AddHead] makes of its tasks.
	Number           int64  `json:"number,omitempty"`
	Previous         string `json:"previous,omitempty"`
	Heads            string `json:"heads,omitempty"`
	DefinitionEvents int64  `json:"definition_events,omitempty"`
	DefinitionsHead  string `json:"definitions_head,omitempty"`
	// NewTasks are those that no earlier checkpoint has. So an id stays even if every row of its task is deleted.
	NewTasks []string `json:"new_tasks,omitempty"`
	// Covers, if set, says that every change from before that time has been signed.
	Covers time.Time `json:"covers,omitzero"`

	// Subject is the task or the API key of a receipt.
	Subject string `json:"subject,omitempty"`
	// Digest is that of the API key.
	Digest string `json:"digest,omitempty"`
	// Origin and People are those of the task until it was erased, as in [api.TaskState].
	Origin string `json:"origin,omitempty"`
	People string `json:"people,omitempty"`
	// IdleBefore is the time that retention had reached when it deleted the task.
	IdleBefore time.Time `json:"idle_before,omitzero"`
}

// Sign fills in the statement's key.
func Sign(key ed25519.PrivateKey, s Statement) api.Signed {
	s.Key = Fingerprint(key.Public().(ed25519.PublicKey))
	body := jsonx.Must(s)
	return api.Signed{Body: string(body), Signature: base64.StdEncoding.EncodeToString(ed25519.Sign(key, body))}
}

// open returns the statement if one of the keys has signed it.
func open(keys []ed25519.PublicKey, kind Kind, in api.Signed) (s Statement, _ error) {
	signature, err := base64.StdEncoding.DecodeString(in.Signature)
	if err != nil || json.Unmarshal([]byte(in.Body), &s) != nil || s.Kind != kind {
		return Statement{}, errors.New("was altered")
	}
	at := slices.IndexFunc(keys, func(key ed25519.PublicKey) bool { return Fingerprint(key) == s.Key })
	if at < 0 {
		return Statement{}, fmt.Errorf("is signed with the key %.16q, which is none of those given", s.Key)
	}
	if !ed25519.Verify(keys[at], []byte(in.Body), signature) {
		return Statement{}, errors.New("was altered")
	}
	return s, nil
}

// Hash is the SHA-256 of a text, such as a checkpoint's body.
func Hash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// Name is how a checkpoint is logged and remembered.
func Name(number int64, hash string) string { return fmt.Sprintf("%d:%s", number, hash) }

// AddHead moves a checkpoint's digest past one task. A verifier that reads task by task thus keeps one digest for each checkpoint, and no task.
func AddHead(digest, task string, h api.SignedHead) string {
	return Hash(string(jsonx.Must([]any{digest, task, h.Events, h.Head, h.Origin, h.People, h.Erased, h.IdleSince})))
}
