package orchestration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"callyard.dev/callyard/internal/embedded/natsserver"
	"callyard.dev/callyard/internal/embedded/temporalserver"
	"callyard.dev/callyard/internal/loopback"
	"callyard.dev/callyard/internal/natsconn"
	"callyard.dev/callyard/observability"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/workflow"
)

const defaultFile = "callyard.yaml"

type devCommand struct {
	Config         string `placeholder:"FILE" help:"The orchestrator's file (callyard.yaml, if there is one)."`
	Data           string `placeholder:"DIR" default:".callyard" help:"Where the data is kept (${default})."`
	Listen         string `placeholder:"HOST:PORT" default:"127.0.0.1:8080" help:"Address of the HTTP API (${default})."`
	NATSListen     string `name:"nats-listen" placeholder:"HOST:PORT" default:"127.0.0.1:4222" help:"Address for workers (${default})."`
	NATSWebSocket  string `name:"nats-websocket-listen" placeholder:"HOST:PORT" help:"Address for workers that connect by WebSocket (none)."`
	TemporalListen string `placeholder:"HOST:PORT" default:"127.0.0.1:7233" help:"Address for Temporal's own tools (${default})."`
	profiling      `embed:""`
}

func (d *devCommand) Run(ctx context.Context) error {
	flush, err := observability.Setup(ctx, "callyard-orchestrator")
	if err != nil {
		return err
	}
	defer flush()
	if err := d.serveProfiles(); err != nil {
		return err
	}
	file, err := d.file()
	if err != nil {
		return err
	}
	unlock, err := lockFolder(d.Data)
	if err != nil {
		return err
	}
	defer unlock()
	if err := addDevKey(&file, d.Data); err != nil {
		return fmt.Errorf("--data: %w", err)
	}

	listener, err := loopback.Listen(d.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer listener.Close()
	nats, err := natsserver.Options{WebSocket: d.NATSWebSocket}.Start(d.NATSListen, filepath.Join(d.Data, "nats"))
	if errors.Is(err, natsserver.ErrWebSocket) {
		return fmt.Errorf("--nats-websocket-listen: %w", err)
	} else if err != nil {
		return fmt.Errorf("--nats-listen: %w", err)
	}
	defer nats.Stop()
	temporal, err := temporalserver.Start(d.TemporalListen, filepath.Join(d.Data, "temporal"))
	if err != nil {
		return fmt.Errorf("starting Temporal (--temporal-listen %s): %w", d.TemporalListen, err)
	}
	defer temporal.Stop()

	addresses := []any{"nats", nats.URL}
	if nats.WebSocketURL != "" {
		addresses = append(addresses, "nats_websocket", nats.WebSocketURL)
	}
	slog.Info("embedded servers are up", append(addresses, "temporal", temporal.Address, "data", d.Data)...)
	return run(ctx, setup{
		file: file, listener: listener,
		database: "sqlite:" + filepath.Join(d.Data, "callyard.db"),
		nats:     natsconn.Config{URL: nats.URL}, natsReplicas: 1,
		temporal: workflow.Config{Address: temporal.Address, Namespace: temporalserver.Namespace},
	})
}

func (d *devCommand) file() (config.File, error) {
	file, err := config.Load(cmp.Or(d.Config, defaultFile))
	if d.Config == "" && errors.Is(err, fs.ErrNotExist) {
		slog.Info("there is no " + defaultFile + ", so there are no agents; calls with no model work")
		return config.Empty(), nil
	}
	return file, err
}

// lockFolder takes a lock that the system releases however the process ends.
func lockFolder(folder string) (unlock func(), err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("--data: %w", err)
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("--data: %w", err)
	case !locked:
		return nil, fmt.Errorf("the data folder %s is in use, locked by another orchestrator; stop that one, or choose another --data", folder)
	}
	return func() { _ = lock.Unlock() }, nil
}
