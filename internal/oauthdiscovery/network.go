package oauthdiscovery

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"
)

const (
	requestFor   = 15 * time.Second
	maxRedirects = 5
)

// Network is a class of addresses. A server's metadata may lead to its own class, or to one before it.
type Network int

// The networks. Their numbers are stored.
const (
	Public Network = iota
	Private
	Loopback
	// reserved has the link-local addresses, where clouds hand out a machine's credentials.
	reserved
)

var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")

func networkOf(address netip.Addr) Network {
	switch address = address.Unmap(); {
	case address.IsLoopback():
		return Loopback
	case address.IsPrivate() || sharedAddresses.Contains(address):
		return Private
	case address.IsGlobalUnicast():
		return Public
	}
	return reserved
}

// networkOfHost goes by what a host says of itself, with no look-up.
func networkOfHost(host string) Network {
	if address, err := netip.ParseAddr(host); err == nil {
		return networkOf(address)
	}
	if strings.EqualFold(host, "localhost") {
		return Loopback
	}
	return Public
}

func (n Network) checkAddress(address string) error {
	target, err := url.Parse(address)
	if err != nil || target.Host == "" {
		return errors.New("it is not a URL")
	}
	network := networkOfHost(target.Hostname())
	if target.Scheme != "https" && (target.Scheme != "http" || network != Loopback) {
		return errors.New("OAuth needs https, except on loopback")
	}
	return n.allow(network, target.Hostname())
}

func (n Network) allow(other Network, host string) error {
	if other > n || other == reserved {
		return fmt.Errorf("%s is a private address, to which this MCP server may not lead", host)
	}
	return nil
}

// HTTPClient is for every request to the server's endpoints, whose addresses are a stranger's word.
func (s Server) HTTPClient() *http.Client {
	return &http.Client{Transport: guard{s.Network}, Timeout: requestFor, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		// A POST has credentials, which stay with the host that they were meant for.
		first := earlier[0]
		if len(earlier) > maxRedirects || next.Method != first.Method || first.Method != http.MethodGet && !sameOrigin(first.URL, next.URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

// guard keeps requests out of the networks that are more private than its own.
type guard struct{ network Network }

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := g.network.checkAddress(request.URL.String()); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, MaxResponseHeaderBytes: maxMetadataBytes}
	// A proxy looks names up itself, so there it is the proxy that must refuse.
	if !proxied(request) {
		transport.DialContext = g.network.dialer().DialContext
	}
	return transport.RoundTrip(request)
}

// dialer checks the address that a name has been looked up to.
func (n Network) dialer() *net.Dialer {
	return &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		peer, _ := netip.ParseAddrPort(address)
		return n.allow(networkOf(peer.Addr()), peer.Addr().String())
	}}
}

func proxied(request *http.Request) bool {
	proxy, _ := http.ProxyFromEnvironment(request)
	return proxy != nil
}
