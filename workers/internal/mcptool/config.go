// Package mcptool serves the tools of an MCP server.
package mcptool

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/net/http/httpguts"

	"callyard.dev/callyard/workers/internal/command"
	"callyard.dev/callyard/workers/internal/secrets"
)

// inherited is what launchers such as npx need in order to run at all.
var inherited = []string{"PATH", "HOME", "TMPDIR", "LANG"}

// Config says how a server is reached.
type Config struct {
	command.Program
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	// Trusted lets the server's hints set the effect of its tools.
	Trusted bool `json:"trusted"`
}

// Resolve checks the configuration, and reads its relative paths from the folder base.
func (c Config) Resolve(base string) (_ Config, err error) {
	switch {
	case (c.Command == nil) == (c.URL == ""):
		return c, errors.New("needs either command or url")
	case c.URL != "":
		return c, c.checkHTTP()
	case c.Headers != nil:
		return c, errors.New("headers go with url; a command takes env")
	}
	env := map[string]string{}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			env[name] = value
		}
	}
	maps.Copy(env, c.Env)
	c.Env = env
	c.Program, err = c.Program.Resolve(base)
	return c, err
}

func (c Config) checkHTTP() error {
	if c.Env != nil || c.Dir != "" {
		return errors.New("env and dir go with command; a url takes headers")
	}
	if target, err := url.Parse(c.URL); err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return errors.New("url must start with http:// or https:// and a host")
	}
	for name, value := range c.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("headers: %q has a character that HTTP does not allow, in its name or its value", name)
		}
	}
	return nil
}

// String names the server in logs, without the parts that may be secret.
func (c Config) String() string {
	if target, err := url.Parse(c.URL); err == nil && target.Host != "" {
		return target.Host
	}
	return filepath.Base(c.Command[0])
}

func (c Config) secrets() (found secrets.Set) {
	found.AddProgram(c.Command, c.Env)
	found.AddURL(c.URL)
	for name, value := range c.Headers {
		found.AddParameter(name, value)
	}
	return found
}
