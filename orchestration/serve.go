package orchestration

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"os"

	"callyard.dev/callyard/internal/natsconn"
	"callyard.dev/callyard/observability"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/workflow"
)

type serveCommand struct {
	Config   string `placeholder:"FILE" required:"" help:"The orchestrator's file. It must have auth.keys or auth.oidc."`
	Database string `placeholder:"URL" required:"" help:"postgres://USER:PASSWORD@HOST/NAME, or sqlite:PATH for a single replica."`
	Listen   string `placeholder:"HOST:PORT" default:":8080" help:"Address of the HTTP API (${default})."`

	NATS         natsconn.Config `embed:""`
	NATSReplicas int             `name:"nats-replicas" placeholder:"N" default:"1" help:"Copies of the backlog, if its stream has to be created (${default})."`

	Temporal          string `placeholder:"HOST:PORT" default:"127.0.0.1:7233" help:"Temporal's frontend (${default})."`
	TemporalNamespace string `placeholder:"NAME" default:"default" help:"Temporal namespace (${default})."`
	TemporalAPIKey    string `name:"temporal-api-key" placeholder:"KEY" help:"Temporal API key. Turns TLS on."`
	TemporalTLS       bool   `name:"temporal-tls" help:"Reach Temporal over TLS."`
	TemporalCA        string `name:"temporal-ca" placeholder:"FILE" help:"CA certificate of Temporal. Turns TLS on."`
	TemporalCert      string `placeholder:"FILE" and:"cert" help:"Client certificate for Temporal. Turns TLS on."`
	TemporalKey       string `placeholder:"FILE" and:"cert" help:"Key of the client certificate."`

	profiling `embed:""`
}

func (s *serveCommand) Run(ctx context.Context) error {
	flush, err := observability.Setup(ctx, "callyard-orchestrator")
	if err != nil {
		return err
	}
	defer flush()
	if err := s.serveProfiles(); err != nil {
		return err
	}
	file, err := config.Load(s.Config)
	if err != nil {
		return err
	}
	if file.Auth.Open() {
		return fmt.Errorf("serve does not run without authentication: add auth.keys or auth.oidc to %s", s.Config)
	}
	temporalTLS, err := s.temporalTLS()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer listener.Close()
	return run(ctx, setup{
		file: file, listener: listener, database: s.Database, nats: s.NATS, natsReplicas: s.NATSReplicas,
		temporal: workflow.Config{Address: s.Temporal, Namespace: s.TemporalNamespace, APIKey: s.TemporalAPIKey, TLS: temporalTLS},
	})
}

// temporalTLS returns nil for a connection in plain text.
func (s *serveCommand) temporalTLS() (*tls.Config, error) {
	if !s.TemporalTLS && s.TemporalAPIKey == "" && s.TemporalCA == "" && s.TemporalCert == "" {
		return nil, nil
	}
	settings := &tls.Config{MinVersion: tls.VersionTLS12}
	if s.TemporalCA != "" {
		pem, err := os.ReadFile(s.TemporalCA)
		if err != nil {
			return nil, fmt.Errorf("--temporal-ca: %w", err)
		}
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--temporal-ca: %s holds no certificate in PEM form", s.TemporalCA)
		}
	}
	if s.TemporalCert != "" {
		pair, err := tls.LoadX509KeyPair(s.TemporalCert, s.TemporalKey)
		if err != nil {
			return nil, fmt.Errorf("--temporal-cert and --temporal-key: %w", err)
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}
