package access

import (
	"context"
	"slices"
)

// MCP says how people come to the MCP server.
type MCP struct {
	// Users are the roles whose holders call tools there for themselves: each is the user of their own calls.
	Users []string `json:"users"`
	// Scopes are what a client is told to ask the OIDC issuer for.
	Scopes []string `json:"scopes"`
}

// mcpUserRights lack [Submit], with which a person could name any other as a task's user.
var mcpUserRights = map[Right]Reach{UseMCP: Own, Cancel: Own, ReadTasks: Own, ReadRequests: Own, Answer: Own}

// IsUser reports whether the principal is the user of their calls by MCP.
func (m MCP) IsUser(p Principal) bool { return slices.ContainsFunc(m.Users, p.Has) }

type audiencesKey struct{}

// WithAudiences lets one request's token be for any of these too, beside the configured audience.
func WithAudiences(ctx context.Context, audiences ...string) context.Context {
	return context.WithValue(ctx, audiencesKey{}, audiences)
}

func audiencesOf(ctx context.Context) []string {
	audiences, _ := ctx.Value(audiencesKey{}).([]string)
	return audiences
}
