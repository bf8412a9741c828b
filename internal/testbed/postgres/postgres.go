// Package postgres runs a PostgreSQL server of a test's own, from the programs that the machine has.
package postgres

import (
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/process"
	"callyard.dev/callyard/internal/testbed/programs"
)

// Server is a running server with an empty database.
type Server struct {
	Address string

	t           testing.TB
	bin, folder string
	owner       *syscall.Credential
	main        *process.Process
}

// URL is the database's URL when the server is reached at address.
func URL(address string) string { return "postgres://test@" + address + "/postgres?sslmode=disable" }

// Start skips the test under -short. It also does where PostgreSQL is not installed, unless CALLYARD_TEST_NEEDS_POSTGRES is set.
func Start(t testing.TB) *Server {
	t.Helper()
	if testing.Short() {
		t.Skip("-short starts no PostgreSQL")
	}
	s := &Server{Address: programs.FreeAddress(t), t: t, bin: find(t)}
	var err error
	s.folder, err = os.MkdirTemp("", "callyard-postgres-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(s.folder) })
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody, err := user.Lookup("nobody")
		require.NoError(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		require.NoError(t, os.Chown(s.folder, uid, gid))
	}
	output, err := s.command("initdb", "--username=test", "--auth=trust", "--no-sync", "--encoding=UTF8", "--no-locale").CombinedOutput()
	require.NoError(t, err, string(output))
	s.Restart()
	t.Cleanup(func() {
		s.Signal(syscall.SIGCONT)
		s.main.Signal(syscall.SIGQUIT) // unlike SIGKILL, this frees its shared memory
		s.main.Wait()
	})
	return s
}

func find(t testing.TB) string {
	t.Helper()
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb) // the other programs may not be linked beside it
		require.NoError(t, err)
		return filepath.Dir(initdb)
	}
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return filepath.Dir(debian[len(debian)-1])
	}
	skipOrFail(t, "PostgreSQL is not installed: there is no initdb")
	return ""
}

func skipOrFail(t testing.TB, absent string) {
	t.Helper()
	if os.Getenv("CALLYARD_TEST_NEEDS_POSTGRES") != "" {
		t.Fatal(absent)
	}
	t.Skip(absent)
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, name), append(args, "-D", s.folder)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.folder, append(os.Environ(), "LC_ALL=C"), &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

// Run runs one of PostgreSQL's client programs, such as psql, against the server.
func (s *Server) Run(name string, args ...string) {
	s.t.Helper()
	output, err := exec.Command(filepath.Join(s.bin, name), append(args, "--dbname", URL(s.Address))...).CombinedOutput()
	require.NoError(s.t, err, string(output))
}

// Restart starts the server on its data, and waits until it has recovered.
func (s *Server) Restart() {
	s.t.Helper()
	host, port, _ := net.SplitHostPort(s.Address)
	var err error
	s.main, err = process.Start(s.command("postgres", "-h", host, "-p", port, "-k", "", "-c", "dynamic_shared_memory_type=mmap",
		"-c", "max_connections=300")) // a pooler keeps a few for each database that a test has used
	require.NoError(s.t, err)
	_, err = s.main.Await(s.t.Context(), "ready to accept connections")
	require.NoError(s.t, err)
}

// Signal reaches the server and its children, each of which has a session of its own.
func (s *Server) Signal(signal syscall.Signal) {
	s.main.Signal(syscall.SIGSTOP) // so that it makes no more children
	children, _ := exec.Command("pgrep", "-P", strconv.Itoa(s.main.ID())).Output()
	for child := range strings.FieldsSeq(string(children)) {
		if id, err := strconv.Atoi(child); err == nil {
			_ = syscall.Kill(id, signal)
		}
	}
	s.main.Signal(signal)
}

// Kill crashes the server.
func (s *Server) Kill() {
	s.Signal(syscall.SIGKILL)
	s.main.Wait()
}
