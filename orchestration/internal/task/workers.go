package task

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/references"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/toolrules"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/record"
)

// The orchestrator's side of the worker protocol. Each method is given the
// tool that the request's subject named, which is all that NATS vouches for.

const (
	maxNameBytes    = 256
	maxMessageBytes = 16 << 10
)

// Register stores a worker's tool, and reports whether the worker is new to it.
func (s *Service) Register(ctx context.Context, name string, in contracts.Register) (_ contracts.Registered, arrived bool, err error) {
	sent := sha256.Sum256(jsonx.Must(in.Tool))
	if version, repeated := s.registrations.repeats(in, name, sent, s.committer.Catalog.Latest()); repeated {
		return contracts.Registered{Version: version}, false, nil
	}
	checked, err := schema.NewTool(in.Tool)
	if err == nil {
		_, err = toolrules.Compile(in.Tool)
	}
	_, notAPlaybook := s.record.Current(ctx, definition.KindPlaybook, name)
	switch {
	case notAPlaybook == nil:
		err = errors.New(name + " is the name of a playbook")
	case in.Tool.Name != name:
		err = errors.New("the tool's name differs from the subject's")
	case builtin.Has(name):
		err = errors.New(name + " is the name of a built-in tool")
	case !validName(in.Worker):
		err = errors.New("worker must be a name of 1 to 256 bytes")
	}
	if err != nil {
		return contracts.Registered{}, false, contracts.Errorf(contracts.Invalid, "%v", err)
	}
	in.Tool = checked.Tool
	ref, arrived, err := s.record.Register(ctx, in)
	if err == nil && !in.Leaving {
		s.registrations.remember(in.Worker, sent, ref)
	}
	if arrived && !in.Leaving {
		for _, mismatch := range references.CheckTool(checked.Tool, checked.Schema) {
			slog.WarnContext(ctx, mismatch.String(), "rule", mismatch.Rule)
		}
		if wanted := in.Tool.Connection; wanted != "" && !s.connections.Serves(wanted, name) {
			slog.WarnContext(ctx, "no call to this tool will run: the file has no such connection, or that does not list the tool", "tool", name, "connection", wanted)
		}
	}
	return contracts.Registered{Version: ref.Version}, arrived, err
}

func validName(name string) bool {
	return name != "" && len(name) <= maxNameBytes && record.Storable(name)
}

// Start decides, in one transaction, whether a worker may run an attempt.
func (s *Service) Start(ctx context.Context, tool string, in contracts.Start) (contracts.Started, error) {
	if !validName(in.Token) || !validName(in.Worker) {
		return contracts.Started{}, contracts.Errorf(contracts.Invalid, "token and worker must have 1 to 256 bytes")
	}
	if started, taken, err := s.committer.Report(tool, in.Call, lifecycle.Start(in)); taken {
		return started, cmp.Or(err, s.noteHandBack(ctx, in.Call, started))
	}
	subject, err := s.callTo(ctx, tool, in.Call)
	if !subject.Awaits(in.Claim) && !subject.Grants(in.Claim) {
		return contracts.Started{Action: contracts.Skip}, err
	}
	if subject.Connection != "" {
		return s.startWithToken(ctx, subject, in)
	}
	outcome, err := s.committer.Apply(ctx, subject.Task, lifecycle.Start(in))
	return outcome.Started, cmp.Or(err, s.noteHandBack(ctx, in.Call, outcome.Started))
}

func (s *Service) noteHandBack(ctx context.Context, call string, started contracts.Started) error {
	if started.Action != contracts.Later || started.Busy {
		return nil
	}
	return s.committer.Queues.PassedOver(ctx, call)
}

// Renew extends an attempt's lease, and says whether its handler should stop.
func (s *Service) Renew(ctx context.Context, tool string, in contracts.Renew) (contracts.Renewed, error) {
	answer, found := contracts.Renewed{Stop: true}, call.Call{}
	err := s.updateCallAlone(ctx, tool, in.Call, func(tx *commit.Tx, subject call.Call) error {
		answer.Stop, found = !subject.Wants(in.Claim), subject
		renewed, _, err := call.Step(subject, call.Renew(in.Claim), tx.Now)
		if !renewed.Lease.Equal(subject.Lease) {
			tx.SaveCall(renewed)
		}
		progress, unread := s.withoutToken(tx, subject, []byte(in.Progress))
		in.Progress = string(progress)
		return errors.Join(err, unread)
	})
	if err == nil && !answer.Stop && in.Progress != "" {
		_, err = s.committer.Apply(ctx, found.Task, lifecycle.Progress{Call: in.Call, Text: in.Progress})
	}
	if err == nil && in.Question != nil {
		answer.Answer, err = s.answerRenewal(ctx, found, in)
	}
	return answer, err
}

// Chunk stores part of a large result.
func (s *Service) Chunk(ctx context.Context, tool string, in contracts.Chunk) (contracts.Confirmed, error) {
	if in.Index < 0 || in.Index >= contracts.MaxChunks || len(in.Data) == 0 || len(in.Data) > contracts.ChunkBytes {
		return contracts.Confirmed{}, contracts.Errorf(contracts.TooLarge,
			"a chunk has 1 to %d bytes, and a result at most %d", contracts.ChunkBytes, contracts.MaxResultBytes)
	}
	return contracts.Confirmed{}, s.updateCallAlone(ctx, tool, in.Call, func(tx *commit.Tx, subject call.Call) (err error) {
		if in.Data, err = s.withoutToken(tx, subject, in.Data); err == nil && subject.Unfinished(in.Claim) {
			tx.SaveChunk(in)
		}
		return err
	})
}

// Finish records the end of an attempt, however late.
func (s *Service) Finish(ctx context.Context, tool string, in contracts.Finish) (contracts.Confirmed, error) {
	if !slices.Contains([]contracts.Outcome{contracts.Succeeded, contracts.Failed, contracts.NoEffect, contracts.Unknown}, in.Outcome) {
		return contracts.Confirmed{}, contracts.Errorf(contracts.Invalid, "outcome is succeeded, failed, no_effect or unknown")
	}
	if err := checkQuestions(in); err != nil {
		return contracts.Confirmed{}, err
	}
	if len(in.Files) > contracts.MaxFiles {
		return contracts.Confirmed{}, contracts.Errorf(contracts.TooLarge, "a result may have %d files", contracts.MaxFiles)
	}
	in.Detail = text.Clip(in.Detail, maxMessageBytes)
	if in.Error != nil {
		in.Error.Message = text.Clip(in.Error.Message, maxMessageBytes)
		// Codes reach traces and the chat view, so a worker cannot make up its own.
		if !slices.Contains([]contracts.Code{contracts.Timeout, contracts.Panic, contracts.Cancelled, contracts.InvalidArguments}, in.Error.Code) {
			in.Error.Code = contracts.ToolError
		}
	}
	if _, taken, err := s.committer.Report(tool, in.Call, lifecycle.Finish(in)); taken {
		return contracts.Confirmed{}, err
	}
	subject, err := s.callTo(ctx, tool, in.Call)
	if subject.Unfinished(in.Claim) && subject.Connection != "" {
		err = s.finishWithToken(ctx, subject, in)
	} else if subject.Unfinished(in.Claim) {
		_, err = s.committer.Apply(ctx, subject.Task, lifecycle.Finish(in))
	}
	return contracts.Confirmed{}, err
}

// callTo returns the zero call if there is none: it may have been deleted, or belong to another tool.
// It takes no lock, so a duplicate is turned away cheaply. What passes is judged again under the lock.
func (s *Service) callTo(ctx context.Context, tool, id string) (call.Call, error) {
	subject, err := s.record.CallTo(ctx, tool, id)
	if errors.Is(err, contracts.NotFound) {
		return call.Call{}, nil
	}
	return subject, err
}

// updateCallAlone is for what nothing else follows from, and so spares a task of many calls the loading of them all.
func (s *Service) updateCallAlone(ctx context.Context, tool, id string, work func(*commit.Tx, call.Call) error) error {
	found, err := s.callTo(ctx, tool, id)
	if found.ID == "" {
		return err
	}
	return s.committer.Update(ctx, found.Task, func(tx *commit.Tx) error {
		subject, err := tx.CallTo(tx.Context(), tool, id)
		if err != nil {
			return err
		}
		return work(tx, subject)
	})
}
