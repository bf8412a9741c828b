package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
)

var (
	schemathesisSeed     = flag.String("schemathesis.seed", "1", "the seed of the requests")
	schemathesisExamples = flag.String("schemathesis.examples", "10", "the requests for each route")
)

func TestTheAPIKeepsToItsDescription(t *testing.T) {
	python := needs(t, "CALLYARD_TEST_PYTHON")
	w := start(t, clientsFile+"\nsandbox: ['*']\n", asToldUntilRefused)
	w.Key = "secret"
	w.worker("find, effect: read", "mail", "refund", "pay", "reserve")
	// Lists give the run ids, so that it gets past 404.
	for _, input := range []string{"refund {}", "pay {}", "order {}"} {
		w.request(w.submit(input))
	}
	w.output(w.complete(chat(role("system", "Rhyme."), "find {}")).Callyard.Task)
	w.request(w.must(w.Submit(w.ctx, evaluationTask("refund {}", &api.Evaluation{}))).ID)
	w.reaches(w.submit(`mail {"doom":true}`), api.Failed)

	// A file comes back as it was sent. Schemathesis would fetch its own random bytes, and fail to read them as the YAML that it called them.
	file, err := w.Upload(w.ctx, "note.txt", "text/plain", []byte("Hello."))
	require.NoError(t, err)
	settings, err := os.ReadFile("clients/schemathesis.toml")
	require.NoError(t, err)
	settings = fmt.Appendf(settings, "\n[[operations]]\ninclude-name = 'GET /v1/files/{id}'\nparameters = { id = '%s' }\n", file.ID)
	config := filepath.Join(t.TempDir(), "schemathesis.toml")
	require.NoError(t, os.WriteFile(config, settings, 0o600))
	code, output := w.finish(python, "-m", "schemathesis.cli", "--config-file", config, "run", w.API+"/openapi.json",
		"--seed", *schemathesisSeed, "--max-examples", *schemathesisExamples, "--no-color")
	t.Log(output) // its lines can be too long for an assertion's message
	require.Zero(t, code)
	require.Regexp(t, `\d{3,} generated`, output)
}
