// Package mcptool serves the tools of an MCP server.
package mcptool

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/net/http/httpguts"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/workers/internal/command"
	"callyard.dev/callyard/workers/internal/mcpoauth"
)

// inherited is what launchers such as npx need in order to run at all.
var inherited = []string{"PATH", "HOME", "TMPDIR", "LANG"}

// The values of [Config.Transport].
const streamableTransport, sseTransport = "http", "sse"

// Config says how a server is reached.
type Config struct {
	command.Program
	URL       string            `json:"url"`
	Headers   map[string]string `json:"headers"`
	Transport string            `json:"transport" enum:"http,sse" doc:"http for streamable HTTP, or sse for the older HTTP+SSE. By default the first, and the second if the server refuses that."`
	OAuth     *mcpoauth.Config  `json:"oauth" doc:"How the worker itself signs in to the server."`
	// Trusted lets the server's hints set the effect of its tools.
	Trusted bool `json:"trusted"`

	Questions       *bool               `json:"questions" doc:"true tells the server that it may ask the user, and false cancels all that it asks. By default it is not told, and the user gets what it asks all the same."`
	QuestionTimeout configfile.Duration `json:"question_timeout" doc:"How long the user has for an answer. 24h by default, and at most 10m while the call runs."`
}

// Resolve checks the configuration, and reads its relative paths from the folder base.
func (c Config) Resolve(base string) (_ Config, err error) {
	switch {
	case (c.Command == nil) == (c.URL == ""):
		return c, errors.New("needs either command or url")
	case c.QuestionTimeout < 0:
		return c, errors.New("question_timeout must not be negative")
	case c.URL != "":
		return c.resolveHTTP(base)
	case c.Headers != nil:
		return c, errors.New("headers go with url; a command takes env")
	case c.Transport != "" || c.OAuth != nil:
		return c, errors.New("transport and oauth go with url")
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

func (c Config) resolveHTTP(base string) (Config, error) {
	target, err := url.Parse(c.URL)
	switch {
	case c.Env != nil || c.Dir != "":
		return c, errors.New("env and dir go with command; a url takes headers")
	case err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https":
		return c, errors.New("url must start with http:// or https:// and a host")
	case c.Transport != "" && c.Transport != streamableTransport && c.Transport != sseTransport:
		return c, fmt.Errorf("transport must be http or sse, not %q", c.Transport)
	case c.OAuth != nil && c.hasHeader("Authorization"):
		return c, errors.New("oauth sets the header Authorization, so headers cannot have it too")
	}
	for name, value := range c.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return c, fmt.Errorf("headers: %q has a character that HTTP does not allow, in its name or its value", name)
		}
	}
	if c.OAuth != nil {
		if c.OAuth, err = c.OAuth.Resolve(target, base); err != nil {
			return c, fmt.Errorf("oauth %w", err)
		}
	}
	return c, nil
}

func (c Config) hasHeader(wanted string) bool {
	for name := range c.Headers {
		if strings.EqualFold(name, wanted) {
			return true
		}
	}
	return false
}

// String names the server in logs, without the parts that may be secret.
func (c Config) String() string {
	if target, err := url.Parse(c.URL); err == nil && target.Host != "" {
		return target.Host
	}
	return filepath.Base(c.Command[0])
}
