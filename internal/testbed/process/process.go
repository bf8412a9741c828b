// Package process starts the built programs for the demo and the tests, and reads their logs.
package process

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"time"
)

const stopTimeout = 20 * time.Second

// Process is a running program.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}

	mu     sync.Mutex
	log    bytes.Buffer
	logged chan struct{}
}

// Start runs a command, and collects whichever of its outputs go nowhere else.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, exited: make(chan struct{}), logged: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = p
	}
	if cmd.Stderr == nil {
		cmd.Stderr = p
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// Write adds to the log.
func (p *Process) Write(output []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.logged)
	p.logged = make(chan struct{})
	return p.log.Write(output)
}

// Log returns what the program has printed.
func (p *Process) Log() string {
	log, _ := p.snapshot()
	return log
}

func (p *Process) snapshot() (log string, more <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String(), p.logged
}

// Await waits until the log matches a pattern, and returns the pattern's last group.
func (p *Process) Await(ctx context.Context, pattern string) (string, error) {
	wanted := regexp.MustCompile(pattern)
	for gone := false; ; {
		log, more := p.snapshot()
		if match := wanted.FindStringSubmatch(log); match != nil {
			return match[len(match)-1], nil
		}
		if gone {
			return "", fmt.Errorf("%s did not print %q, but:\n%s", p.cmd.Path, pattern, log)
		}
		select {
		case <-more:
		case <-p.exited:
			gone = true
		case <-ctx.Done():
			gone = true
		}
	}
}

// Exited is closed when the program has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait returns the exit code.
func (p *Process) Wait() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// ID is the process id.
func (p *Process) ID() int { return p.cmd.Process.Pid }

// Signal does nothing if the program has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Kill ends the program with SIGKILL.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

// Stop sends SIGTERM, and SIGKILL if that does not work. It returns the exit code.
func (p *Process) Stop() int {
	p.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		p.Kill()
	}
	return p.Wait()
}

// Dev is a running orchestrator dev.
type Dev struct {
	*Process
	API, NATS, Temporal string
}

// AwaitDev waits until an orchestrator dev is ready, and reads its addresses from its log.
func AwaitDev(ctx context.Context, p *Process) (dev Dev, err error) {
	dev.Process = p
	for pattern, address := range map[string]*string{`api=(\S+)\s`: &dev.API, `nats=(\S+)\s`: &dev.NATS, `temporal=(\S+)\s`: &dev.Temporal} {
		if *address, err = p.Await(ctx, pattern); err != nil {
			break
		}
	}
	return dev, err
}
