package cli

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/signed"
	"callyard.dev/callyard/internal/text"
)

type auditKeygen struct {
	Name string `arg:"" optional:"" default:"audit" help:"The files are NAME.key and NAME.pub (${default})."`
}

func (a *auditKeygen) Run() error {
	private, public := signed.NewPair()
	privateFile, publicFile := a.Name+".key", a.Name+".pub"
	if err := writeNew(privateFile, private, 0o600); err != nil {
		return err
	}
	if err := writeNew(publicFile, public, 0o644); err != nil {
		return errors.Join(err, os.Remove(privateFile))
	}
	say(os.Stdout, "wrote %s, for audit.signing_key_file in the orchestrator's file\nwrote %s, for callyard audit verify --public-key", privateFile, publicFile)
	return nil
}

func writeNew(name string, content []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and what it has signed may still need it; give the new pair another name", name)
	} else if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (a *auditVerify) publicKeys() (keys []ed25519.PublicKey, _ error) {
	for _, name := range a.PublicKey {
		content, err := os.ReadFile(name)
		if err != nil {
			return nil, fmt.Errorf("--public-key: %w", err)
		}
		found, err := signed.ParsePublicKeys(content)
		if err != nil {
			return nil, fmt.Errorf("--public-key: %s %w", name, err)
		}
		keys = append(keys, found...)
	}
	return keys, nil
}

func (a *auditVerify) verifySigned(ctx context.Context, g *globals) error {
	keys, err := a.publicKeys()
	if err != nil {
		return err
	}
	found, err := g.client().VerifySigned(ctx, keys, a.Checkpoint)
	if err != nil {
		return err
	}
	if g.JSON {
		err = printJSON(found)
	} else {
		printVerification(found)
	}
	if len(found.Faults) > 0 {
		return fmt.Errorf("the trail does not verify: %s", count(len(found.Faults), "fault"))
	}
	return err
}

func printVerification(found api.Verification) {
	for _, fault := range found.Faults {
		say(os.Stdout, "%s: %s", text.Line(fault.Subject), text.Line(fault.Problem))
	}
	if found.Newest == "" {
		return
	}
	say(os.Stdout, "checked %s: %d with changes that are not signed yet, and %d more deleted by retention", count(found.Tasks, "task"), found.Unsigned, found.Deleted)
	say(os.Stdout, "signed since %s; the newest checkpoint is %s old:\n%s",
		found.FirstAt.Local().Format(time.DateTime), time.Since(found.NewestAt).Round(time.Second), found.Newest)
}
