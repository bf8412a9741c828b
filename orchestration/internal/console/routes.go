package console

import (
	"net/http"

	"callyard.dev/callyard/orchestration/internal/access"
)

type routes map[string]handler

// Routes returns the console's routes by their patterns. None is a catch-all, so the API still answers what is unknown.
func Routes(config Config) map[string]http.Handler {
	c, all := &console{config}, map[string]http.Handler{}
	for _, some := range []routes{
		c.publicRoutes(),
		c.inboxRoutes(),
		c.overviewRoutes(),
		c.controlRoutes(),
		c.taskRoutes(),
		c.definitionRoutes(),
		c.toolRoutes(),
		c.auditRoutes(),
		c.evaluationRoutes(),
	} {
		for pattern, handle := range some {
			all[pattern] = handle
		}
	}
	return all
}

func (c *console) publicRoutes() routes {
	return routes{
		"GET /assets/{file}":    asset,
		"GET /sign-in":          c.signInPage,
		"POST /sign-in":         c.signInWithKey,
		"GET /sign-in/oidc":     c.startOIDCSignIn,
		"GET /sign-in/callback": c.finishOIDCSignIn,
		"GET /sign-in/done":     c.signedIn(signedInAgain),
		"POST /sign-out":        c.signedIn(c.signOut),

		"GET /connect/{id}":                   c.beginConsent,
		"GET /connections/{name}/callback":    c.finishConsent,
		"GET /connections/{name}/client.json": c.clientDocument,
	}
}

func (c *console) inboxRoutes() routes {
	return routes{
		"GET /{$}":            c.signedIn(c.home),
		"GET /requests/{id}":  c.needsOrEvaluates(access.ReadRequests, c.requestPage),
		"POST /requests/{id}": c.needsOrEvaluates(access.ReadRequests, c.decide),
		"GET /decisions":      c.needsOneOf(c.severalPage, access.Decide, access.Answer),
		"POST /decisions":     c.needsOneOf(c.decideSeveral, access.Decide, access.Answer),
	}
}

func (c *console) taskRoutes() routes {
	return routes{
		"GET /tasks":                          c.needsOrEvaluates(access.ReadTasks, c.taskList),
		"GET /tasks/new":                      c.needs(access.Submit, c.newTaskPage),
		"POST /tasks":                         c.needs(access.Submit, c.submit),
		"GET /tasks/{id}":                     c.needsForTask(access.ReadTasks, c.taskPage),
		"GET /tasks/{id}/live":                c.needsForTask(access.ReadTasks, c.live),
		"GET /tasks/{id}/calls/{call}/result": c.needsForTask(access.ReadTasks, c.wholeResult),
		"GET /tasks/{id}/prompts/{seq}":       c.needsForTask(access.ReadTasks, c.promptPage),
		"POST /tasks/{id}/undo":               c.needsForTask(access.Submit, c.undo),
		"POST /tasks/{id}/messages":           c.needsForTask(access.Submit, c.send),
		"POST /tasks/{id}/cancel":             c.needsForTask(access.Cancel, c.cancel),

		"POST /tasks/{id}/reminders/{reminder}/cancel": c.needsForTask(access.Cancel, c.cancelReminder),

		"GET /files/{id}": c.needsOneOf(c.download, access.ReadTasks, access.ReadRequests, access.Evaluate),
	}
}

func (c *console) toolRoutes() routes {
	return routes{
		"GET /tools":         c.needs(access.ReadCatalog, c.toolList),
		"GET /tools/{name}":  c.needs(access.ReadCatalog, c.toolPage),
		"POST /tools/{name}": c.needs(access.Submit, c.tryTool),
	}
}
