package mcpapi

import (
	"crypto/rand"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/text"
)

const (
	// statelessRevision is the first in which each request says what its client can do, and a server makes no requests.
	statelessRevision = "2026-07-28"
	// tasksRevision is the only one that has tasks in its core. Later ones have tasksExtension.
	tasksRevision  = "2025-11-25"
	tasksExtension = "io.modelcontextprotocol/tasks"

	sessionHeader = "Mcp-Session-Id"
)

// client is what the other side of a request can do. It says so itself, so none of this gives a right.
type client struct {
	revision string
	// forms and links are the two modes of elicitation.
	forms, links bool
	// tasks says that it has declared the extension.
	tasks bool
	// session tells apart the clients of earlier revisions that take elicitations.
	session string
	// noElicitation and noTasks are from ?without=, for a client that claims more than it does well.
	noElicitation, noTasks bool
}

func (c client) stateless() bool { return c.revision >= statelessRevision }

func (c client) mayAskForTasks() bool { return c.revision == tasksRevision && !c.noTasks }

// sessionID holds all that must be remembered of initialize, so that the client brings it to whichever replica it reaches.
var sessionID = regexp.MustCompile(`^(form-)?(url-)?([A-Z2-7]{26,64})$`)

func clientOf(r *http.Request, declared mcp.ClientCapabilities) (client, error) {
	c := client{revision: r.Header.Get("Mcp-Protocol-Version")}
	without := strings.Split(strings.Join(r.URL.Query()["without"], ","), ",")
	for _, name := range without {
		if !slices.Contains([]string{"", "elicitation", "tasks"}, name) {
			return c, contracts.Errorf(contracts.Invalid, "without takes elicitation, tasks or both with a comma, not %q", text.Clip(name, 100))
		}
	}
	c.noElicitation, c.noTasks = slices.Contains(without, "elicitation"), slices.Contains(without, "tasks")
	if c.stateless() {
		c.forms, c.links = c.modesOf(declared)
		c.tasks = declared.Extensions[tasksExtension] != nil && !c.noTasks
	} else if parts := sessionID.FindStringSubmatch(r.Header.Get(sessionHeader)); parts != nil && !c.noElicitation {
		c.forms, c.links, c.session = parts[1] != "", parts[2] != "", parts[3]
	}
	return c, nil
}

// modesOf counts a capability that names no mode as one for forms, which were once the only mode.
func (c client) modesOf(declared mcp.ClientCapabilities) (forms, links bool) {
	if declared.Elicitation == nil || c.noElicitation {
		return false, false
	}
	modes := declared.Elicitation
	return modes.Form != nil || modes.URL == nil, modes.URL != nil
}

// startSession gives none to a client that takes no elicitations.
func (h *httpRequest) startSession(declared mcp.ClientCapabilities) {
	var modes string
	forms, links := h.client.modesOf(declared)
	if forms {
		modes += "form-"
	}
	if links {
		modes += "url-"
	}
	if modes != "" {
		h.writer.Header().Set(sessionHeader, modes+rand.Text())
	}
}

// initializeResult has the capability for tasks, which the SDK lacks.
type initializeResult struct {
	*mcp.InitializeResult
	Capabilities map[string]any `json:"capabilities"`
}

// initialized completes the SDK's answer.
func (h *httpRequest) initialized(result *mcp.InitializeResult) mcp.Result {
	type object = map[string]any
	capabilities := object{"tools": object{}}
	if result.ProtocolVersion == tasksRevision && !h.client.noTasks {
		capabilities["tasks"] = object{"list": object{}, "cancel": object{}, "requests": object{"tools": object{"call": object{}}}}
	}
	return &initializeResult{result, capabilities}
}
