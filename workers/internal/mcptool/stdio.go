package mcptool

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/internal/processgroup"
	"callyard.dev/callyard/workers/internal/command"
)

const (
	exitGrace      = time.Second
	maxPrintedLine = 1 << 20
)

// stdio is a server's process as a transport. Unlike the SDK's own, it ends the
// whole process group, outlives a stray line of output, and gives up a blocked write.
type stdio struct {
	program command.Program
	// print gets the lines that are not messages.
	print func(string)
	hear  listener

	cmd             *exec.Cmd
	stdin, stdout   *os.File
	lines           *bufio.Scanner
	writing         chan struct{}
	awaited         awaited
	exited, printed chan struct{}
	closing         sync.Once
}

func (s *stdio) Connect(context.Context) (mcp.Connection, error) {
	// Pipes of our own, since Wait would close exec's while an answer is still in them.
	theirIn, stdin, errIn := os.Pipe()
	stdout, theirOut, errOut := os.Pipe()
	stderr, theirErr, errErr := os.Pipe()
	defer closeAll(theirIn, theirOut, theirErr)
	s.cmd = s.program.Cmd()
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = theirIn, theirOut, theirErr
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, err
	}
	s.stdin, s.stdout, s.lines = stdin, stdout, bufio.NewScanner(stdout)
	s.lines.Buffer(nil, maxMessageBytes)
	s.writing, s.exited, s.printed = make(chan struct{}, 1), make(chan struct{}), make(chan struct{})
	go s.printStderr(stderr)
	go func() {
		_ = s.cmd.Wait()
		processgroup.Signal(s.cmd, syscall.SIGKILL)
		close(s.exited)
	}()
	return s, nil
}

func (s *stdio) printStderr(stderr *os.File) {
	defer close(s.printed)
	defer stderr.Close()
	lines := bufio.NewScanner(stderr)
	for lines.Buffer(nil, maxPrintedLine); lines.Scan(); {
		s.print(lines.Text())
	}
	_, _ = io.Copy(io.Discard, stderr)
}

func (s *stdio) Read(context.Context) (jsonrpc.Message, error) {
	for s.lines.Scan() {
		message, err := jsonrpc.DecodeMessage(bytes.Clone(s.lines.Bytes()))
		if err != nil {
			s.print(s.lines.Text())
			continue
		}
		standIn, err := s.awaited.exchangeFor(message).receive(message, s.lines.Bytes(), s.hear)
		if standIn != nil {
			return standIn, nil
		}
		return message, err
	}
	if errors.Is(s.lines.Err(), bufio.ErrTooLong) {
		return nil, errTooLarge
	}
	return nil, errors.New("the server's process ended")
}

func (s *stdio) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	select {
	case s.writing <- struct{}{}:
		defer func() { <-s.writing }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	e := s.awaited.add(ctx, message)
	deadline, _ := ctx.Deadline()
	_ = s.stdin.SetWriteDeadline(deadline)
	e.sent.Store(true)
	written, err := s.stdin.Write(append(line, '\n'))
	e.sent.Store(written > 0)
	if err != nil && written > 0 {
		_ = s.stdin.Close() // nothing can follow half a message
	}
	return err
}

// Close asks the server to exit, and then insists.
func (s *stdio) Close() error {
	s.closing.Do(func() {
		if s.stdin == nil {
			return
		}
		_ = s.stdin.Close()
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			if !within(exitGrace, s.exited) {
				processgroup.Signal(s.cmd, signal)
			}
		}
		<-s.exited
		within(exitGrace, s.printed) // its last output says why it died
		_ = s.stdout.Close()
	})
	return nil
}

func (*stdio) SessionID() string { return "" }

func within(d time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(d):
		return false
	}
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
