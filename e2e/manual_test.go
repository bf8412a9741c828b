package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/manual"
	"callyard.dev/callyard/internal/testbed/process"
	"callyard.dev/callyard/internal/testbed/programs"
)

// mostSkipped keeps a page from marking its way out of this test.
const mostSkipped = 3

// typedAnswer finds a question in a page's output, and what the reader types there.
var typedAnswer = regexp.MustCompile(`(\[y/n\] )(.+\n)`)

func TestTheREADME(t *testing.T)   { followPage(t, "../README.md", "") }
func TestTheTutorial(t *testing.T) { followPage(t, "../docs/tutorial.md", "") }

func TestTheExampleOfCallbacks(t *testing.T) { followPage(t, "../docs/callbacks.md", "\n## ") }
func TestTheExampleOfTriggers(t *testing.T)  { followPage(t, "../docs/triggers.md", "\n## ") }

// followPage stops at until, unless that is empty.
func followPage(t *testing.T, page, until string) {
	r := newManualReader(t)
	text := r.freePorts.Replace(r.read(page))
	if until != "" {
		text, _, _ = strings.Cut(text, until)
	}
	steps, err := manual.Steps(text)
	require.NoError(t, err, page)
	require.NotEmpty(t, steps)
	skipped := 0
	for _, step := range steps {
		t.Logf("%s:%d", page, step.Line)
		switch {
		case step.Skipped != "":
			skipped++
		case step.Quotes != "":
			assert.Contains(t, r.read(filepath.Join("..", step.Quotes)), step.Code)
		case step.Terminal != "":
			r.leaveRunning(step)
		default:
			r.runToEnd(step)
		}
	}
	assert.LessOrEqual(t, skipped, mostSkipped, "commands that are not run")
}

// manualReader types a page's commands, in a folder that looks like a checkout after `make build`.
type manualReader struct {
	*world
	folder    string
	freePorts *strings.Replacer
	terminals map[string]*process.Process
	ids       manual.IDs
}

func newManualReader(t *testing.T) *manualReader {
	r := &manualReader{world: newWorld(t, "", nil), folder: t.TempDir(), terminals: map[string]*process.Process{}, ids: manual.IDs{}}
	examples, err := filepath.Abs("../examples")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(examples, filepath.Join(r.folder, "examples")))
	require.NoError(t, os.Symlink(filepath.Dir(programs.Command("callyard").Path), filepath.Join(r.folder, "bin")))

	// The variables move the programs off their default ports, and the replacer makes the page agree.
	r.env = []string{
		"CALLYARD_LISTEN=" + hostOf(r.API), "CALLYARD_SERVER=" + r.API,
		"CALLYARD_NATS_LISTEN=" + hostOf(r.NATS), "CALLYARD_NATS=" + r.NATS,
		"CALLYARD_TEMPORAL_LISTEN=" + r.Temporal,
		// A developer's own settings must lead neither curl nor the shop elsewhere.
		"no_proxy=*", "SHOP_DATABASE=",
	}
	r.freePorts = strings.NewReplacer(
		"127.0.0.1:8080", hostOf(r.API), "127.0.0.1:4222", hostOf(r.NATS),
		"127.0.0.1:7233", r.Temporal, "127.0.0.1:8081", programs.FreeAddress(t))
	return r
}

// runToEnd requires that a command prints just what the page shows.
func (r *manualReader) runToEnd(step manual.Step) {
	shell, keyboard := r.startShell(step.Code)
	if typed := typedAnswer.FindStringSubmatch(step.Output); typed != nil {
		r.logged(shell, regexp.QuoteMeta(typed[1]))
		_, err := keyboard.WriteString(typed[2])
		require.NoError(r.t, err)
	}
	receive(r.world, shell.Exited())

	// A typed answer is echoed by the terminal, and so is no part of the output.
	shown, printed := typedAnswer.ReplaceAllString(step.Output, "$1"), shell.Log()
	require.Equal(r.t, manual.Normalize(shown), manual.Normalize(printed))
	require.Equal(r.t, step.Fails, shell.Wait() != 0, "whether the command fails")
	require.NoError(r.t, r.ids.Learn(shown, printed))
}

// leaveRunning presses Ctrl-C in the step's terminal, starts the command there, and waits for the lines that the page shows.
func (r *manualReader) leaveRunning(step manual.Step) {
	require.NotEmpty(r.t, step.Output, "the page must show how to tell that the program is ready")
	if earlier := r.terminals[step.Terminal]; earlier != nil {
		signalShell(earlier, syscall.SIGINT)
		receive(r.world, earlier.Exited())
	}
	shell, _ := r.startShell(step.Code)
	r.terminals[step.Terminal] = shell
	r.eventually(func() bool { return hasExited(shell) || manual.HasLines(shell.Log(), step.Output) })
	require.False(r.t, hasExited(shell), "the program has ended")
}

// startShell gives a command a terminal to read from, since the CLI asks its questions only on one.
func (r *manualReader) startShell(code string) (shell *process.Process, keyboard *os.File) {
	keyboard, terminal, err := pty.Open()
	require.NoError(r.t, err)
	cmd := r.command("/bin/sh", "-ec", r.ids.Fill(code))
	cmd.Dir, cmd.Stdin, cmd.SysProcAttr = r.folder, terminal, &syscall.SysProcAttr{Setpgid: true}
	shell = programs.Start(r.t, cmd)
	r.t.Cleanup(func() {
		signalShell(shell, syscall.SIGKILL)
		_, _ = keyboard.Close(), terminal.Close()
	})
	return shell, keyboard
}

// signalShell reaches a shell and the programs that it has started.
func signalShell(shell *process.Process, signal syscall.Signal) {
	if !hasExited(shell) {
		_ = syscall.Kill(-shell.ID(), signal)
	}
}

func hasExited(p *process.Process) bool {
	select {
	case <-p.Exited():
		return true
	default:
		return false
	}
}
