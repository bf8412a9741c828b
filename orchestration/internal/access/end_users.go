package access

import (
	"cmp"
	"encoding/json"

	"callyard.dev/callyard/internal/jsonx"
)

const defaultSubmissionsPerMinute = 20

// EndUsers is what the orchestrator's file says of those who hold an end user's token.
type EndUsers struct {
	Origins              []string `json:"origins" doc:"The web pages that may call the API with an end user's token, each as in https://shop.example.com."`
	SubmissionsPerMinute *int     `json:"submissions_per_minute" doc:"How many tasks and messages one user may send to one replica with such tokens. The default is 20."`
}

// EndUser is what a token confines its holder to, within the tasks of the backend that has minted it.
type EndUser struct {
	User    string          `json:"user"`
	Agent   string          `json:"agent"`
	Context json.RawMessage `json:"context,omitempty"`
	// SubmissionsPerMinute is the file's.
	SubmissionsPerMinute int `json:"-"`
}

var endUserRights = map[Right]Reach{Submit: Own, ReadTasks: Own, ReadRequests: Own, Answer: Own}

// Owns reports whether a task is the user's. The context counts, since its calls act on what the backend
// vouched for when it began, and a token with another context is no word that this still holds.
func (u EndUser) Owns(user, agent string, context json.RawMessage) bool {
	return user == u.User && agent == u.Agent && jsonx.Equal(jsonx.Members(u.Context), jsonx.Members(context))
}

// asEndUser keeps nothing of a backend but its names, under which it goes on owning the tasks.
func (a *Authenticator) asEndUser(backend Principal, user EndUser) Principal {
	user.SubmissionsPerMinute = *cmp.Or(a.EndUsers.SubmissionsPerMinute, new(defaultSubmissionsPerMinute))
	return Principal{Name: backend.Name, Aliases: backend.Aliases, Tenant: backend.Tenant, EndUser: &user}
}
