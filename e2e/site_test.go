package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/process"
	"callyard.dev/callyard/internal/testbed/programs"
)

// site runs what a deployment's containers would, as plain processes.
type site struct {
	*world
	// places turns the deployment's addresses and folders into this test's.
	places *strings.Replacer
}

var hostInURL = regexp.MustCompile(`(?:://|@)([a-z][\w.-]*):\d+(?:[/"\s]|$)`)

func (s site) local(text string) string {
	s.t.Helper()
	text = s.places.Replace(text)
	require.NotRegexp(s.t, hostInURL, text, "the test provides no such host")
	return text
}

// mount returns a folder with local copies of the files.
func (s site) mount(files ...string) string {
	folder := s.t.TempDir()
	for _, name := range files {
		require.NoError(s.t, os.WriteFile(filepath.Join(folder, filepath.Base(name)), []byte(s.local(s.read(name))), 0o600))
	}
	return folder
}

// container starts a command line. Mounts are pairs: a path in the container, and its folder.
func (s site) container(command []string, env map[string]string, mounts ...string) *process.Process {
	cmd := s.command(command[0])
	for _, word := range command[1:] {
		cmd.Args = append(cmd.Args, strings.NewReplacer(mounts...).Replace(s.local(word)))
	}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+s.local(value))
	}
	return programs.Start(s.t, cmd)
}

func (w *world) read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(name)
	require.NoError(w.t, err)
	return string(content)
}

// hostOf is a URL without its scheme.
func hostOf(url string) string {
	_, host, _ := strings.Cut(url, "://")
	return host
}

func portOf(address string) string { return address[strings.LastIndex(address, ":")+1:] }
