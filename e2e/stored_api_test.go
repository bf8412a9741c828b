package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/compat"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

const (
	releases         = "testdata/releases"
	publishedSchemas = "../docs/schemas"
)

// eachRelease gives a check the folder of each stored release.
func eachRelease(t *testing.T, check func(t *testing.T, release string)) {
	t.Parallel()
	stored, err := os.ReadDir(releases)
	require.NoError(t, err)
	require.NotEmpty(t, stored)
	for _, release := range stored {
		t.Run(release.Name(), func(t *testing.T) { check(t, filepath.Join(releases, release.Name())) })
	}
}

func contentOf(t testing.TB, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return content
}

func assertNoBreaks(t *testing.T, breaks []string, where string) {
	t.Helper()
	if len(breaks) > 0 {
		t.Errorf("this build breaks what is stored in %s:\n%s", where, strings.Join(breaks, "\n"))
	}
}

func TestTheGoAPIOfEachReleaseHolds(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		stored := filepath.Join(release, "go")
		assertNoBreaks(t, compat.GoBreaks(t, stored, ".."), stored)
	})
}

func TestTheHTTPAPIOfEachReleaseHolds(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		stored := filepath.Join(release, "openapi.json")
		assertNoBreaks(t, compat.OpenAPIBreaks(t, contentOf(t, stored), start(t, "", scripted.AsTold).openAPI()), stored)
	})
}

func TestTheCommandLinesOfEachReleaseHold(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		stored := filepath.Join(release, "commands.txt")
		facts := strings.Split(strings.TrimSpace(string(contentOf(t, stored))), "\n")
		assertNoBreaks(t, compat.CommandLineBreaks(facts, commandLines(t)), stored)
	})
}

func TestTheFileSchemasOfEachReleaseHold(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		schemas, err := filepath.Glob(filepath.Join(release, "schemas", "*.json"))
		require.NoError(t, err)
		assert.NotEmpty(t, schemas)
		for _, stored := range schemas {
			current := contentOf(t, publishedSchemas, filepath.Base(stored))
			assertNoBreaks(t, compat.FileSchemaBreaks(t, contentOf(t, stored), current), stored)
		}
	})
}

func (w *world) openAPI() []byte {
	w.t.Helper()
	response, description := w.raw("GET /openapi.json", "")
	require.Equal(w.t, http.StatusOK, response.StatusCode)
	return []byte(description)
}

func commandLines(t *testing.T) (facts []string) {
	for _, program := range []string{"callyard", "orchestrator", "worker"} {
		facts = append(facts, compat.CommandLine(program, func(command ...string) string {
			cmd := programs.Command(program, append(command, "--help")...)
			cmd.Env = append(cmd.Env, "COLUMNS=1000")
			help, err := cmd.Output()
			require.NoError(t, err, "%s", cmd)
			return string(help)
		})...)
	}
	return facts
}
