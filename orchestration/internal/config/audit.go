package config

import (
	"cmp"
	"crypto/ed25519"
	"os"
	"path/filepath"
	"time"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/signed"
)

const defaultCheckpointEvery = configfile.Duration(time.Minute)

// Audit says whether the audit trail is signed, and with what.
type Audit struct {
	SigningKey      string              `json:"signing_key" doc:"An Ed25519 private key in PEM, with which checkpoints are signed."`
	SigningKeyFile  string              `json:"signing_key_file" doc:"The same in a file, whose path is taken from this one's folder."`
	CheckpointEvery configfile.Duration `json:"checkpoint_every" doc:"How long a change may wait to be signed (1m)."`

	key ed25519.PrivateKey
}

// Key is nil if nothing is signed.
func (a Audit) Key() ed25519.PrivateKey { return a.key }

func (a *Audit) load(source *configfile.File, folder string) {
	a.CheckpointEvery = cmp.Or(a.CheckpointEvery, defaultCheckpointEvery)
	if time.Duration(a.CheckpointEvery) > time.Hour {
		source.Faultf(configfile.Path{"audit", "checkpoint_every"}, "can be 1h at most")
	}
	at, pem := configfile.Path{"audit", "signing_key"}, []byte(a.SigningKey)
	var err error
	switch file := a.SigningKeyFile; {
	case file != "" && a.SigningKey != "":
		source.Faultf(at, "cannot stand beside signing_key_file")
		return
	case file != "":
		if at = (configfile.Path{"audit", "signing_key_file"}); !filepath.IsAbs(file) {
			file = filepath.Join(folder, file)
		}
		pem, err = os.ReadFile(file)
	case a.SigningKey == "":
		return
	}
	if err == nil {
		a.key, err = signed.ParsePrivateKey(pem)
	}
	if err != nil {
		source.Faultf(at, "%v", err)
	}
}
