// Package temporalserver runs the real Temporal server, on SQLite, inside this process.
package temporalserver

import (
	"context"
	"log/slog"
	"net"
	"os"
	"time"

	"go.opentelemetry.io/otel"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/temporal"

	"callyard.dev/callyard/internal/loopback"
)

// Namespace is the one that Temporal's own tools use when they are given none.
const Namespace = "default"

const clusterName = "active"

// Server is a running Temporal server.
type Server struct {
	Address string
	server  temporal.Server
}

// Start listens on a loopback address, and keeps its data in folder, which the caller must have to itself.
func Start(address, folder string) (*Server, error) {
	frontend, err := loopback.Free(address)
	if err != nil {
		return nil, err
	}
	database, err := openDatabase(folder)
	if err != nil {
		return nil, err
	}
	settings := settingsFor(frontend, database)
	// Fixed hosts need no gossip, so a start after a crash does not wait for the dead member.
	hosts := map[primitives.ServiceName]static.Hosts{}
	for _, service := range []primitives.ServiceName{
		primitives.FrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService,
	} {
		at := frontend
		if service != primitives.FrontendService {
			if at, err = loopback.Free("127.0.0.1:0"); err != nil {
				return nil, err
			}
		}
		hosts[service] = static.SingleLocalHost(at.String())
		settings.Services[string(service)] = config.Service{RPC: config.RPC{GRPCPort: at.Port, BindOnIP: at.IP.String()}}
	}

	defer hideTracingSettings()()
	server, err := temporal.NewServer(
		temporal.WithConfig(settings), temporal.WithStaticHosts(hosts),
		temporal.ForServices(temporal.DefaultServices),
		temporal.WithLogger(log.NewZapLogger(log.BuildZapLogger(log.Config{Level: logLevel(), Format: "console"}))),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithDynamicConfigClient(tuning))
	if err != nil {
		return nil, err
	}
	return &Server{frontend.String(), server}, server.Start()
}

// Stop returns when the server has stopped.
func (s *Server) Stop() {
	if err := s.server.Stop(); err != nil {
		slog.Warn("Temporal did not stop cleanly", "error", err)
	}
}

// The defaults suit a cluster of many shards. On one shard, the poll rates alone add 50 ms to every step.
var tuning = dynamicconfig.StaticClient{
	dynamicconfig.TransferProcessorMaxPollRPS.Key():         10_000,
	dynamicconfig.TimerProcessorMaxPollRPS.Key():            1000,
	dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():  1,
	dynamicconfig.MatchingNumTaskqueueWritePartitions.Key(): 1,
	// A task's next message may start its workflow again at once.
	dynamicconfig.WorkflowIdReuseMinimalInterval.Key(): time.Duration(0),
	// The worker service is here to run schedules. Its other background workflows look after a large cluster.
	dynamicconfig.TaskQueueScannerEnabled.Key():       false,
	dynamicconfig.HistoryScannerEnabled.Key():         false,
	dynamicconfig.EnableParentClosePolicyWorker.Key(): false,
}

func settingsFor(frontend *net.TCPAddr, database *config.SQL) *config.Config {
	const store = "sqlite"
	return &config.Config{
		Persistence: config.Persistence{
			DefaultStore: store, VisibilityStore: store, NumHistoryShards: 1,
			DataStores: map[string]config.DataStore{store: {SQL: database}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10, MasterClusterName: clusterName, CurrentClusterName: clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: frontend.String()},
			},
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		PublicClient:        config.PublicClient{HostPort: frontend.String()},
		Services:            map[string]config.Service{},
	}
}

// logLevel hides the server's log unless asked: it reports routine, such as a poll that ends at shutdown, as errors.
func logLevel() string {
	if slog.Default().Enabled(context.Background(), slog.LevelDebug) {
		return "warn"
	}
	return "fatal"
}

// hideTracingSettings keeps the server from taking Callyard's tracing set-up for its
// own: it would export its spans too, by gRPC only, and swallow export errors.
func hideTracingSettings() (restore func()) {
	const name = "OTEL_TRACES_EXPORTER"
	value, set := os.LookupEnv(name)
	_ = os.Unsetenv(name)
	return func() {
		if set {
			_ = os.Setenv(name, value)
		}
		otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("tracing", "error", err) }))
	}
}
