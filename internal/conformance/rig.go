package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
)

const lookEvery = 10 * time.Millisecond

var errInterrupted = errors.New("interrupted")

// rig is a worker under test, and its NATS server. One goroutine has it: requests are answered while a case waits.
type rig struct {
	Options
	ctx    context.Context
	folder string
	nats   server
	worker *child
	// mayExit is set once the worker has been told to stop.
	mayExit bool

	attempts      []*attempt
	registrations []contracts.Register
	pulls         int
}

// failure is the panic with which a case ends early.
type failure string

func (r *rig) failf(format string, args ...any) { panic(failure(fmt.Sprintf(format, args...))) }

func (r *rig) require(holds bool, format string, args ...any) {
	if !holds {
		r.failf(format, args...)
	}
}

func (r *rig) must(err error, doing string) { r.require(err == nil, "%s: %v", doing, err) }

// catch returns what steps failed with, or "".
func catch(steps func()) (failed failure) {
	defer func() {
		if cause := recover(); cause != nil {
			var ours bool
			if failed, ours = cause.(failure); !ours {
				panic(cause)
			}
		}
	}()
	steps()
	return ""
}

// open returns when the worker has registered.
func (r *rig) open() error {
	failed := catch(func() {
		var err error
		r.folder, err = os.MkdirTemp("", "callyard-conformance-")
		r.must(err, "making a folder")
		r.must(os.WriteFile(r.logPath(), nil, 0o600), "making the handler's log")
		r.startNATS()
		cmd := exec.Command(r.Command[0], r.Command[1:]...)
		// Credentials and certificates for the developer's own NATS would not work here.
		cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "CALLYARD_NATS") })
		cmd.Env = append(cmd.Env, "CALLYARD_NATS="+r.nats.workerURL(), LogVariable+"="+r.logPath())
		r.worker, err = startChild(cmd)
		r.must(err, "starting the command")
		r.await(fmt.Sprintf("the worker to register %q at $CALLYARD_NATS", Tool), func() bool { return len(r.registrations) > 0 })
	})
	switch {
	case r.ctx.Err() != nil:
		return errInterrupted
	case failed == "":
		return nil
	case r.worker != nil && r.worker.output() != "":
		return fmt.Errorf("%s. The worker's output ends with:\n%s", failed, r.worker.output())
	}
	return errors.New(string(failed))
}

func (r *rig) close() {
	if r == nil {
		return
	}
	r.worker.kill()
	r.nats.conn.Close()
	r.nats.process.kill()
	_ = os.RemoveAll(r.folder)
}

func (r *rig) try(c Case) Result {
	result := Result{Case: c, Passed: true}
	r.worker.forgetOutput()
	failed := catch(func() {
		result.Happened = c.run(r)
		result.Skipped = result.Happened == noConnection
		r.checkProcesses("the next case")
	})
	if failed != "" {
		result.Passed, result.Happened, result.Output = false, string(failed), r.worker.output()
	}
	return result
}

func (r *rig) logPath() string { return filepath.Join(r.folder, "begun") }

// await serves the worker until something holds. What is awaited completes "waiting for".
func (r *rig) await(what string, holds func() bool) { r.awaitWithin(r.Timeout, what, holds) }

func (r *rig) awaitWithin(limit time.Duration, what string, holds func() bool) {
	r.require(r.serve(limit, what, holds), "waited %s in vain for %s", limit, what)
}

// watch serves the worker for a while, in which something must not happen.
func (r *rig) watch(d time.Duration) {
	r.serve(d, "its next step", func() bool { return false })
}

// serve answers requests until something holds, which it reports, or the time is up.
func (r *rig) serve(limit time.Duration, what string, holds func() bool) bool {
	look := time.NewTicker(lookEvery)
	defer look.Stop()
	for deadline := time.Now().Add(limit); !holds(); {
		select {
		case message := <-r.nats.messages:
			r.receive(message)
		case <-look.C:
			r.checkProcesses(what)
			if time.Now().After(deadline) {
				return false
			}
		case <-r.ctx.Done():
			r.failf("%v", errInterrupted)
		}
	}
	return true
}

func (r *rig) checkProcesses(what string) {
	if server := r.nats.process; server != nil {
		r.require(!server.hasExited(), "%s could not run NATS; is it of this release? It said: %s", r.Orchestrator, server.output())
		violation := r.nats.violation()
		r.require(violation == "", "the worker went beyond its permissions: %s", violation)
	}
	if r.worker != nil && r.worker.hasExited() && !r.mayExit {
		r.failf("the command ended (%v) while the suite waited for %s", r.worker.cmd.ProcessState, what)
	}
}
