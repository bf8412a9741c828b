// Command conformance is the worker that `callyard conformance` drives, on the Go SDK. docs/conformance.md says what it does.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/workers"
)

type arguments struct {
	Do      string       `json:"do"`
	Text    string       `json:"text,omitempty"`
	Until   string       `json:"until,omitempty"`
	Count   int          `json:"count,omitempty"`
	Integer int64        `json:"integer,omitempty"`
	Decimal json.Number  `json:"decimal,omitempty"`
	File    workers.File `json:"file,omitzero"`
}

func main() {
	workers.Main(workers.Func(workers.Spec{Name: "conformance.tool/ü", Callback: &workers.Callback{}, Connection: "conformance"}, handle))
}

func handle(ctx context.Context, args arguments) (any, error) {
	call := workers.CallOf(ctx)
	log, err := os.OpenFile(os.Getenv("CALLYARD_CONFORMANCE_LOG"), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	fmt.Fprintln(log, call.ID)

	switch args.Do {
	case "repeat":
		return strings.Repeat(args.Text, args.Count), nil
	case "numbers":
		return map[string]any{"integer": args.Integer, "decimal": args.Decimal}, nil
	case "call":
		return map[string]any{"id": call.ID, "attempt": call.Attempt, "task": call.Task, "user": call.User, "tenant": call.Tenant}, nil
	case "copy":
		return map[string]any{"file": args.File}, nil
	case "fail":
		return nil, workers.Fail("%s", args.Text)
	case "retry":
		return nil, workers.Retry(time.Duration(args.Count)*time.Millisecond, "%s", args.Text)
	case "token":
		backwards := []byte(call.AccessToken.Reveal())
		slices.Reverse(backwards)
		return string(backwards), nil
	case "refuse":
		return nil, workers.ErrTokenRefused
	case "accept":
		return nil, workers.Accepted(map[string]any{"callback": call.Callback})
	case "wait":
		workers.Progress(ctx, "%s", args.Text)
		fallthrough
	case "block":
		for !exists(args.Until) && ctx.Err() == nil {
			time.Sleep(20 * time.Millisecond)
		}
		return args.Text, ctx.Err()
	case "burn":
		for {
			if exists(args.Until) {
				return args.Text, nil
			}
		}
	}
	panic(args.Do + ": " + args.Text)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
