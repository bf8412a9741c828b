// Package loopback checks the addresses of servers that must stay on this machine.
package loopback

import (
	"fmt"
	"net"
)

// IsHost reports whether host names this machine and no other.
func IsHost(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// Listen is net.Listen for a loopback address. One without a host means 127.0.0.1.
func Listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if host == "" {
		host = "127.0.0.1"
	}
	if !IsHost(host) {
		return nil, fmt.Errorf("%s is not a loopback address", address)
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

// Free checks that a server could listen at address, and resolves port 0 to a free one.
func Free(address string) (*net.TCPAddr, error) {
	listener, err := Listen(address)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	// A connection that the server's side closes first stays in TIME_WAIT. For that
	// minute the system gives the port to nobody who does not ask for it by number.
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return nil, err
	}
	defer client.Close()
	server, err := listener.Accept()
	if err != nil {
		return nil, err
	}
	return listener.Addr().(*net.TCPAddr), server.Close()
}
