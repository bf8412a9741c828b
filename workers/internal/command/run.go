package command

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"syscall"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/failurecodes"
	"callyard.dev/callyard/internal/processgroup"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/workers/internal/engine"
	"callyard.dev/callyard/workers/internal/files"
	"callyard.dev/callyard/workers/internal/secrets"
)

const (
	// outputWait bounds the wait for a child that keeps the output open after the program has exited.
	outputWait = time.Second
	// tempFail is EX_TEMPFAIL of sysexits.h, and timedOut is the status of timeout(1).
	// Above killedBase, a wrapper reports a child that a signal ended.
	tempFail, timedOut, killedBase = 75, 124, 128
	// noPermission is EX_NOPERM, with which a program says that the user's token was refused.
	noPermission = 77

	maxStderrBytes, shownBytes = 1 << 20, 8 << 10
)

// Handler runs the program once for each attempt.
func (p Program) Handler(effect contracts.Effect, failures failurecodes.List) engine.Handler {
	var hidden secrets.Set
	hidden.AddProgram(p.Command, p.Env)
	return func(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error) {
		stdout, stderr := &capture{limit: contracts.MaxResultBytes}, &capture{limit: maxStderrBytes}
		cmd := p.Cmd()
		kill := func() { processgroup.Signal(cmd, syscall.SIGKILL) }
		if effect == contracts.Read {
			stdout.onExcess = kill // any other must finish its change
		}
		cmd.Env = append(cmd.Env, callVariables(ctx)...)
		arguments, removeFiles, err := withPaths(arguments, files.Of(ctx).Given)
		defer removeFiles()
		cmd.Stdin = io.MultiReader(bytes.NewReader(arguments), strings.NewReader("\n"))
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, outputWait
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = cmd.Start()
		}
		if err != nil {
			return nil, &engine.Verdict{Outcome: contracts.NoEffect, Message: hidden.Hide("The command could not be started: " + err.Error())}
		}
		defer kill()
		defer context.AfterFunc(ctx, kill)()
		err = cmd.Wait()

		code := cmd.ProcessState.ExitCode()
		switch {
		case code == 0 && engine.CallOf(ctx).Callback != "":
			return nil, engine.Accept(hidden.Value(stdout.kept.String()))
		case stdout.size > stdout.limit && (code == 0 || effect == contracts.Read):
			return nil, &engine.Verdict{Outcome: contracts.Succeeded, DroppedBytes: stdout.size}
		case code == 0:
			return hidden.Value(stdout.kept.String()), nil
		}
		errorText := engine.Hide(ctx, hidden.Hide(cmp.Or(strings.TrimSpace(stderr.kept.String()), stdout.kept.String())))
		verdict := &engine.Verdict{
			Outcome: contracts.Unknown,
			Message: strings.TrimSpace(fmt.Sprintf("The command ended with %v.\n%s", err, clipMiddle(errorText))),
		}
		if code == noPermission && engine.CallOf(ctx).AccessToken.Reveal() != "" {
			return nil, engine.TokenRefused(verdict.Message)
		}
		if failures.Has(strconv.Itoa(code), usuallyFailure(code)) {
			verdict.Outcome, verdict.OnlyThisAttempt = contracts.Failed, true
		}
		return nil, verdict
	}
}

func usuallyFailure(code int) bool {
	return code > 0 && code <= killedBase && code != tempFail && code != timedOut
}

func callVariables(ctx context.Context) []string {
	call := engine.CallOf(ctx)
	variables := []string{
		"CALLYARD_CALL_ID=" + call.ID, "CALLYARD_ATTEMPT=" + strconv.Itoa(call.Attempt), "CALLYARD_TOOL=" + call.Tool,
		"CALLYARD_TASK=" + call.Task, "CALLYARD_USER=" + call.User, "TRACEPARENT=" + tracing.Parent(ctx),
	}
	for name, value := range map[string]string{
		"CALLYARD_TENANT": call.Tenant, "CALLYARD_SANDBOX": call.Sandbox,
		"CALLYARD_CALLBACK": call.Callback, "CALLYARD_ACCESS_TOKEN": call.AccessToken.Reveal(),
	} {
		if value != "" {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}

// clipMiddle leaves out the middle of a long text: some programs name the cause first, and some last.
func clipMiddle(errorText string) string {
	if len(errorText) <= shownBytes {
		return errorText
	}
	return text.Clip(errorText, shownBytes/2) + strings.ToValidUTF8(errorText[len(errorText)-shownBytes/2:], "")
}

// capture reads on past its limit, so that the program is not blocked halfway through its work.
type capture struct {
	kept        strings.Builder
	size, limit int
	onExcess    func()
}

func (c *capture) Write(output []byte) (int, error) {
	c.kept.Write(output[:min(len(output), c.limit-c.kept.Len())])
	if c.size += len(output); c.size > c.limit && c.onExcess != nil {
		c.onExcess()
	}
	return len(output), nil
}
