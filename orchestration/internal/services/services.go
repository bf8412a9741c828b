// Package services puts the commands, the queries and the runner together, for a replica and for tests that run in process.
package services

import (
	"context"
	"fmt"
	"time"

	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/catalog"
	"callyard.dev/callyard/orchestration/internal/commit"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/connection"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/evalruns"
	"callyard.dev/callyard/orchestration/internal/fairness"
	"callyard.dev/callyard/orchestration/internal/filestore"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/keys"
	"callyard.dev/callyard/orchestration/internal/link"
	"callyard.dev/callyard/orchestration/internal/metrics"
	"callyard.dev/callyard/orchestration/internal/notice"
	"callyard.dev/callyard/orchestration/internal/query"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/rejoin"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/runner"
	"callyard.dev/callyard/orchestration/internal/task"
	"callyard.dev/callyard/orchestration/internal/toolsearch"
)

// Parts are what the services take from the infrastructure.
type Parts struct {
	Record       *record.Store
	Notices      notice.Bus
	Send         func([]delivery.Delivery)
	HealthySince func() time.Time
	Links        link.Base
	// Unpulled counts the offers of a tool that no worker has pulled yet.
	Unpulled func(ctx context.Context, tool string) (int, error)
	// Replica is the id of this one, and Attract is as in [commit.Committer].
	Replica string
	Attract func(call string) (stop func())
}

// All are the services of one replica.
type All struct {
	httpkit.Services
	ForWorkflows ForWorkflows
	// Warnings is to be run as a sweep.
	Warnings *config.Watcher
	// Queues is to be run in the background, and has a sweep.
	Queues *fairness.Queues
}

// ForWorkflows is what a task's workflow calls.
type ForWorkflows struct {
	runner.Runner
	*task.Service
}

// New puts the file's definitions in force, and returns the services.
func New(ctx context.Context, file config.File, parts Parts) (All, error) {
	parts.Record.SignWith(file.Audit.Key())
	endpoints, models := file.Endpoints(), round.Models{}
	for name, configured := range endpoints {
		models[name] = round.Model{Settings: configured.Settings, Attempts: configured.Attempts}
	}
	gate, err := fairness.NewGate(ctx, parts.Record.Reader, file.Limits)
	if err != nil {
		return All{}, err
	}
	queues := fairness.NewQueues(gate, parts.Record, parts.Send, parts.Unpulled)
	definitions := &catalog.Catalog{}
	committer := &commit.Committer{
		Record: parts.Record, Catalog: definitions, Models: models, Connections: file.Connections.ForRules(), HealthySince: parts.HealthySince,
		WebhookEndpoints: file.Webhooks.Wanting, Send: parts.Send, Notices: parts.Notices, PublicURL: string(parts.Links), Attract: parts.Attract,
		Limits: file.Limits, Queues: queues,
	}
	files := filestore.New(parts.Record, file.Files.Bucket)
	if err := files.Check(ctx); err != nil {
		return All{}, fmt.Errorf("files.bucket: %w", err)
	}
	connections, err := connection.New(file.Connections, file.ConnectionKeys, parts.Record, parts.Links, parts.Send)
	if err != nil {
		return All{}, err
	}
	queries := query.New(parts.Record, definitions, files, parts.Notices)
	tasks := task.New(committer, queries, files, task.Config{Connections: connections, Gate: gate, Signaller: file.Auth.Signaller(), SandboxTools: file.Sandbox})
	auth := access.NewAuthenticator(file.Auth, parts.Record)
	auth.Stored, auth.Refused = parts.Record, func(reason string) { metrics.RefusedCredentials.WithLabelValues(reason).Inc() }
	auth.UserTokens = parts.Record
	auth.SlackUsers = file.Slack.People()
	all := All{
		Services: httpkit.Services{
			Auth: auth, Keys: keys.Service{Record: parts.Record, Auth: file.Auth},
			Tasks: tasks, Query: queries, Rejoin: rejoin.New(committer, tasks), Links: parts.Links,
			Connections: connections,
			Definitions: config.Applier{Record: parts.Record, Catalog: definitions, File: file, AfterChange: tasks.CountTotalsBriefly},
			EvalRuns:    evalruns.Service{Record: parts.Record},
		},
		ForWorkflows: ForWorkflows{runner.Runner{
			Committer: committer, Endpoints: endpoints, Files: files, Search: &toolsearch.Service{Meanings: file.Meanings(parts.Record)}, Replica: parts.Replica,
		}, tasks},
		Queues: queues,
	}
	if err := all.Definitions.Start(ctx); err != nil {
		return all, err
	}
	tasks.CountTotalsBriefly(ctx)
	// The first reading of a large catalog takes a while, and no task's lock should be held for that.
	_, err = queries.InForce(ctx)
	if err == nil {
		all.Warnings, err = all.Definitions.Watch(ctx)
	}
	return all, err
}
