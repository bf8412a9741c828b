// Package config reads the orchestrator's file.
package config

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/connection"
	"callyard.dev/callyard/orchestration/internal/fairness"
	"callyard.dev/callyard/orchestration/internal/webhook"
)

const defaultActiveTasks = 1000

// File is the orchestrator's file, with its defaults filled in.
type File struct {
	Models     map[string]Model `json:"models"`
	Embeddings *Embeddings      `json:"embeddings" doc:"A service with which find_tools ranks by meaning too."`
	Definitions
	AllowApply bool              `json:"allow_apply" doc:"Let apply change the agents, policies, totals, playbooks and triggers of this file."`
	Auth       access.Config     `json:"auth"`
	Audit      Audit             `json:"audit"`
	Webhooks   webhook.Endpoints `json:"webhooks"`
	Slack      *Slack            `json:"slack" doc:"The app through which people approve in Slack."`
	// Connections are the outside services at which users have their own accounts.
	Connections    connection.Configs `json:"connections" doc:"Outside services whose tools run with each user's own token."`
	ConnectionKeys []string           `json:"connection_keys" doc:"They encrypt the users' tokens. The first seals, and all open."`
	Sandbox        policy.Patterns    `json:"sandbox" doc:"The tools that keep a copy of their data for each sandbox, so that an evaluation may really run them."`
	// PublicURL is where people reach the orchestrator, for links and for signing in.
	PublicURL string          `json:"public_url"`
	Limits    fairness.Limits `json:"limits"`
	Files     struct {
		Bucket string `json:"bucket" doc:"Where new files are stored in place of the database: s3://NAME, gs://NAME, azblob://NAME or file:///FOLDER."`
	} `json:"files"`
	// Retention is how long a finished task is kept. With none, it is kept for ever.
	Retention configfile.Duration `json:"retention"`

	// These place what is found once the record is open.
	name     string
	source   *configfile.File
	warnings []string
}

// Empty is the configuration of an orchestrator that has no file.
func Empty() File {
	var f File
	f.Limits.ActiveTasks = defaultActiveTasks
	return f
}

// Load reads a file, and reports all its faults together.
func Load(name string) (File, error) {
	var f File
	source, err := configfile.Load(name, &f)
	if err != nil {
		return f, err
	}
	source.Strict = f.Strict
	for _, name := range slices.Sorted(maps.Keys(f.Models)) {
		f.Models[name] = f.Models[name].checked(source, configfile.Path{"models", name})
	}
	f.check(checker{source, f.Models})
	f.Embeddings.check(source)
	checkAuth(source, f.Auth)
	f.Audit.load(source, filepath.Dir(name))
	checkWebhooks(source, f.Webhooks)
	f.Slack.check(source)
	f.Slack.checkRules(source, f.Policies)
	checkConnections(source, f)
	f.Sandbox.Check(source, configfile.Path{"sandbox"})
	checkBucket(source, f.Files.Bucket)
	if f.PublicURL = strings.TrimRight(f.PublicURL, "/"); f.PublicURL != "" {
		checkURL(source, configfile.Path{"public_url"}, f.PublicURL)
	}
	f.Limits.ActiveTasks = cmp.Or(f.Limits.ActiveTasks, defaultActiveTasks)
	checkPositive(source, configfile.Path{"limits", "active_tasks"}, f.Limits.ActiveTasks)
	checker{source, f.Models}.limitsOfTenants(f.Limits)
	source.LogWarnings()
	f.name, f.source, f.warnings = name, source, source.Warnings()
	return f, source.Err()
}

func checkURL(source *configfile.File, at configfile.Path, written string) *url.URL {
	parsed, err := url.Parse(written)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		source.Faultf(at, "must be a URL that starts with http:// or https://")
		return &url.URL{}
	}
	return parsed
}

// checkBucket refuses a password, since the URL is stored with each file.
func checkBucket(source *configfile.File, written string) {
	at := configfile.Path{"files", "bucket"}
	switch parsed, err := url.Parse(written); {
	case written == "":
	case err != nil || !slices.Contains([]string{"s3", "gs", "azblob", "file"}, parsed.Scheme) || (parsed.Host == "") != (parsed.Scheme == "file"):
		source.Faultf(at, "is s3://NAME, gs://NAME, azblob://NAME or file:///FOLDER")
	case parsed.User != nil:
		source.Faultf(at, "takes no credentials; they come from the environment, as for the provider's own tools")
	case parsed.Scheme != "file" && strings.Trim(parsed.Path, "/") != "":
		source.Faultf(at, "has no path; to use a part of the bucket, add ?prefix=%s/", strings.Trim(parsed.Path, "/"))
	}
}

func checkWebhooks(source *configfile.File, endpoints webhook.Endpoints) {
	for i, endpoint := range endpoints {
		at := configfile.Path{"webhooks", i}
		checkURL(source, at.To("url"), endpoint.URL)
		if slices.ContainsFunc(endpoints[:i], func(earlier webhook.Endpoint) bool { return earlier.URL == endpoint.URL }) {
			source.Faultf(at.To("url"), "is the same as an earlier one")
		}
		checkTenant(source, at.To("tenant"), endpoint.Tenant)
		if _, err := endpoint.Key(); err != nil {
			source.Faultf(at.To("secret"), "%v", err)
		}
		for j, eventType := range endpoint.Events {
			if !slices.Contains(webhook.Types, eventType) {
				source.Faultf(at.To("events", j), "%q is none of %s", eventType, strings.Join(webhook.Types, ", "))
			}
		}
	}
}
