package mcpoauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/oauthdiscovery"
)

// lockFor outlasts another process's refresh.
const lockFor = 45 * time.Second

// grant is what a sign-in has led to, and the content of a token file.
type grant struct {
	// URL is the MCP server's. The tokens go to no other.
	URL string `json:"url"`
	// Server is kept so that the refresh token goes only to who has issued it, whatever the MCP server says later.
	Server oauthdiscovery.Server `json:"authorization_server"`
	Client oauthdiscovery.Client `json:"client"`
	Token  *oauth2.Token         `json:"token"`
}

func loginNeeded(format string, args ...any) error {
	return fmt.Errorf(format+`; run "worker login --config FILE" with the worker's file`, args...)
}

// parse takes a token file only if it fits the configuration as that is now.
func (c *Config) parse(content []byte) (g grant, err error) {
	switch {
	case json.Unmarshal(content, &g) != nil || g.Token == nil:
		return g, loginNeeded("%s is not a token file", c.TokenFile)
	case g.URL != c.server():
		return g, loginNeeded("%s has the tokens of another server", c.TokenFile)
	case c.ClientID != "" && g.Client.ID != c.ClientID:
		return g, loginNeeded("%s has the tokens of another client", c.TokenFile)
	case c.Issuer != "" && !g.Server.HasIssuer(c.Issuer):
		return g, loginNeeded("%s has the tokens of another issuer", c.TokenFile)
	case c.ClientID != "":
		g.Client = c.client()
	}
	return g, nil
}

// lock keeps other processes from spending the same refresh token. The token file itself is replaced, so it cannot be the lock.
func (c *Config) lock(ctx context.Context) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, lockFor)
	defer cancel()
	lock := flock.New(c.TokenFile + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking the token file, whose folder must be writable: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// save replaces the file in one step, with one that only its owner can read.
func (c *Config) save(g grant) error {
	if c.ClientID != "" {
		g.Client.Secret = "" // the worker's file has it
	}
	file, err := os.CreateTemp(filepath.Dir(c.TokenFile), filepath.Base(c.TokenFile)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(append(jsonx.Must(g), '\n'))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), c.TokenFile)
}
