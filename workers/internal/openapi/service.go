package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/workers/internal/httptool"
)

// Service is where a spec's requests go, and with what credentials.
type Service struct {
	BaseURL string `json:"base_url"`
	// APIKey goes where the spec's apiKey security scheme says.
	APIKey string `json:"api_key"`
	httptool.Access

	clients map[route]*httptool.Client
}

// place is where in a request a value goes.
type place struct{ in, name string }

type route struct {
	base      string
	key       place
	connected bool
}

// Check finds the faults that are the file's, and no operation's.
func (s *Service) Check(spec *Spec) error {
	for _, o := range spec.Operations {
		if o.err != nil {
			continue
		}
		if s.APIKey != "" && len(o.doc.keyPlaces()) == 0 {
			return errors.New("api_key: the spec has no apiKey security scheme; use auth, headers or query")
		}
		if to := s.routeOf(o); to.base != "" {
			_, err := s.client(o.doc, to)
			return err
		}
	}
	if s.BaseURL == "" {
		return errors.New("needs base_url, since the spec names no server with a host")
	}
	return nil
}

func (s *Service) routeOf(o Operation) route {
	to := route{base: cmp.Or(s.BaseURL, o.server()), connected: o.Connected}
	if s.APIKey != "" && !o.Connected {
		to.key = o.keyPlace()
	}
	return to
}

// client is shared among operations, and with it an OAuth2 token.
func (s *Service) client(d *document, to route) (*httptool.Client, error) {
	if known := s.clients[to]; known != nil {
		return known, nil
	}
	// Whoever can change a fetched spec must not be able to say where the credentials go.
	if s.BaseURL == "" && d.web != nil && (s.hasCredentials() || to.connected) && !sameOrigin(to.base, d.web.address) {
		return nil, fmt.Errorf("the spec names the server %q, but was fetched from another; write it as base_url if the credentials are for it", to.base)
	}
	access := httptool.Access{Headers: map[string]string{}, Query: map[string]string{}, Auth: s.Auth, TokenHeader: s.TokenHeader, Secret: s.APIKey}
	maps.Copy(access.Headers, s.Headers)
	maps.Copy(access.Query, s.Query)
	switch to.key.in {
	case "header":
		access.Headers[to.key.name] = s.APIKey
	case "query":
		access.Query[to.key.name] = s.APIKey
	case "cookie":
		access.Headers["Cookie"] = strings.TrimSuffix(to.key.name+"="+s.APIKey+"; "+access.Headers["Cookie"], "; ")
	}
	if to.connected {
		access = access.ForUser()
	}
	client, err := httptool.NewClient(to.base, access)
	if s.clients == nil {
		s.clients = map[route]*httptool.Client{}
	}
	s.clients[to] = client
	return client, err
}

func (s *Service) hasCredentials() bool {
	return s.APIKey != "" || s.Auth != httptool.Auth{} || len(s.Headers)+len(s.Query) > 0
}

// keyPlaces returns the apiKey security schemes by name.
func (d *document) keyPlaces() map[string]place {
	schemes := members(members(d.root["components"])["securitySchemes"])
	if d.swagger {
		schemes = members(d.root["securityDefinitions"])
	}
	places := map[string]place{}
	for name, scheme := range schemes {
		if scheme, _ := d.resolve(scheme); strings.EqualFold(text(scheme["type"]), "apiKey") {
			places[name] = place{text(scheme["in"]), text(scheme["name"])}
		}
	}
	return places
}

// keyPlace chooses among the schemes that the operation accepts, or among all if it says nothing.
// A header is best, since a query gets logged and a cookie is most often a browser's session.
func (o Operation) keyPlace() place {
	security, own := o.node["security"]
	if !own {
		security = o.doc.root["security"]
	}
	places := o.doc.keyPlaces()
	for _, in := range []string{"header", "query", "cookie"} {
		for _, name := range slices.Sorted(maps.Keys(places)) {
			accepted := slices.ContainsFunc(items(security), func(way any) bool {
				_, named := members(way)[name]
				return named
			})
			if places[name].in == in && (accepted || security == nil) {
				return places[name]
			}
		}
	}
	return place{}
}

// The spec itself says that the first three are no parameters. The rest would steer the request, or carry credentials.
var reservedHeaders = []string{
	"accept", "content-type", "authorization", "proxy-authorization", "cookie", "host", "connection", "upgrade", "accept-encoding",
}

// withheld reports whether a parameter is not the model's to set.
func (d *document) withheld(p place, client *httptool.Client) bool {
	for _, key := range d.keyPlaces() {
		if key.in == p.in && strings.EqualFold(key.name, p.name) {
			return true
		}
	}
	return client.Sets(p.in, p.name) || p.in == "header" && slices.Contains(reservedHeaders, strings.ToLower(p.name))
}
