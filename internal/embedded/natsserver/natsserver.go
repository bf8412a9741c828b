// Package natsserver runs the real NATS server, with JetStream, inside this process.
package natsserver

import (
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"callyard.dev/callyard/internal/loopback"
)

const startTimeout = 30 * time.Second

// Server is a running NATS server.
type Server struct {
	URL    string
	server *server.Server
}

// Start listens on a loopback address, and keeps the streams in folder.
func Start(address, folder string) (*Server, error) {
	free, err := loopback.Free(address)
	if err != nil {
		return nil, err
	}
	options := &server.Options{Host: free.IP.String(), Port: free.Port, JetStream: true, StoreDir: folder, NoSigs: true, NoLog: true}
	if strings.HasSuffix(address, ":0") {
		options.Port = server.RANDOM_PORT
	}
	started, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	started.Start()
	if !started.ReadyForConnections(startTimeout) {
		started.Shutdown()
		return nil, errors.New("the NATS server did not start; its folder, " + folder + ", can be deleted without loss")
	}
	return &Server{started.ClientURL(), started}, nil
}

// Stop returns when the server has stopped.
func (s *Server) Stop() {
	s.server.Shutdown()
	s.server.WaitForShutdown()
}
