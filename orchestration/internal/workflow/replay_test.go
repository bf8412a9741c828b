package workflow

import (
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

func replay(definition any, file string) error {
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(definition, workflow.RegisterOptions{Name: workflowName})
	return replayer.ReplayWorkflowHistoryFromJSONFile(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), file)
}

// A failure here means that the change would strand waiting tasks. Guard it with workflow.GetVersion.
func TestStoredHistoriesReplay(t *testing.T) {
	files, err := filepath.Glob("testdata/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		assert.NoError(t, replay(run, file), file)
		assert.Error(t, replay(func(ctx workflow.Context, id string) error {
			_ = workflow.Sleep(ctx, 1)
			return run(ctx, id)
		}, file), "%s would not catch a changed workflow", file)
	}
}
