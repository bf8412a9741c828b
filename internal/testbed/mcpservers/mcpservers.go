// Package mcpservers runs MCP servers that are written with the official Python and TypeScript SDKs.
// Their tool whoami reports progress, and names the token's owner. Their tool expire ends every access token.
package mcpservers

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/programs"
)

// Command returns a server's command line and environment, and skips the test if its SDK is not installed.
// The language is python or typescript, and the mode is stdio, newest, older or sse.
func Command(t testing.TB, language, mode string) (command []string, env map[string]string) {
	variable := map[string]string{"python": "CALLYARD_TEST_PYTHON", "typescript": "CALLYARD_TEST_NODE_MODULES"}[language]
	installed := os.Getenv(variable)
	if installed == "" {
		t.Skipf("%s is not set; .ci/with-sdks sets it", variable)
	}
	_, here, _, _ := runtime.Caller(0)
	if language == "python" {
		return []string{installed, filepath.Join(here, "../official_server.py"), mode}, nil
	}
	return []string{"node", filepath.Join(here, "../official_server.cjs"), mode}, map[string]string{"NODE_PATH": installed}
}

// Start runs a server that wants OAuth until the test ends, and returns its URL.
func Start(t testing.TB, language, mode string) string {
	command, env := Command(t, language, mode)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "NODE_PATH="+env["NODE_PATH"])
	url, err := programs.Start(t, cmd).Await(t.Context(), `serving (\S+)\n`)
	require.NoError(t, err)
	return url
}
