package console

import (
	"cmp"
	"net/url"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
	"callyard.dev/callyard/orchestration/internal/schemaform"
)

const versionsPerPage, failuresPerPage = 5, 10

// toolAddress puts a name into the query if a browser or a route would not take it as a step of the path.
func toolAddress(name string) string {
	if strings.Trim(name, "./") == "" {
		return "/tools/~?name=" + url.QueryEscape(name)
	}
	return "/tools/" + url.PathEscape(name)
}

// Address is that of the tool's page.
func (r toolRow) Address() string { return toolAddress(r.Name) }

type toolView struct {
	toolRow
	Outline  schema.Parameter
	Serving  api.List[api.ToolWorker]
	Versions api.List[api.ToolVersion]
	Failures api.List[api.ToolFailure]
	// Form is nil unless the viewer may call the tool.
	Form *schemaform.Form
	// Failures follow the right to read tasks.
	SeesFailures, SeesOnlyOwn    bool
	MayAudit, MayReadPlaybook    bool
	OlderVersions, OlderFailures string
}

func (c *console) namedTool(r *pageRequest) (api.Tool, error) {
	return c.Query.Tool(r.Context(), cmp.Or(r.query("name"), r.PathValue("name")))
}

func (c *console) toolPage(r *pageRequest) error {
	tool, err := c.namedTool(r)
	if err != nil {
		return err
	}
	reach := r.viewer.Reach(access.ReadTasks)
	view := toolView{
		toolRow: toolRow{Tool: tool}, Outline: schema.Outline(tool.Parameters), SeesFailures: reach != access.None, SeesOnlyOwn: reach == access.Own,
		MayAudit: r.viewer.Needs(access.Audit) == nil, MayReadPlaybook: r.viewer.Needs(access.ReadDefinitions) == nil,
	}
	if r.viewer.Needs(access.Submit) == nil && r.viewer.MayCall(tool.Name) {
		view.Form = callForm(tool)
	}
	if !tool.Playbook {
		if err := c.readToolHistory(r, &view); err != nil {
			return err
		}
	}
	return r.render("tool", tool.Name, view)
}

func (c *console) readToolHistory(r *pageRequest, view *toolView) (err error) {
	ctx := r.Context()
	if view.Recent, err = c.Query.Performance(ctx, view.Name); err != nil {
		return err
	}
	if view.Serving, err = c.Query.ToolWorkers(ctx, view.Name, query.Page{Limit: pageSize}); err != nil {
		return err
	}
	if view.Versions, err = c.Query.ToolVersions(ctx, view.Name, query.Page{Cursor: r.query("versions"), Limit: versionsPerPage}); err != nil {
		return err
	}
	if view.SeesFailures {
		view.Failures, err = c.Query.ToolFailures(ctx, r.viewer.Principal, view.Name, query.Page{Cursor: r.query("failures"), Limit: failuresPerPage})
	}
	view.OlderVersions, view.OlderFailures = r.withQuery("versions", view.Versions.Next), r.withQuery("failures", view.Failures.Next)
	return err
}

func callForm(tool api.Tool) *schemaform.Form {
	return schemaform.New(tool.Parameters, nil, schemaform.Options{ID: "try"})
}

// tryTool makes an ordinary call with no model. Only the button that says so makes it a real one.
func (c *console) tryTool(r *pageRequest) error {
	tool, err := c.namedTool(r)
	if err != nil {
		return err
	}
	arguments, err := callForm(tool).Read(r.PostForm)
	if err != nil {
		return err
	}
	context, err := objectOf(r, "context")
	if err != nil {
		return err
	}
	id, err := c.Tasks.Call(r.Context(), r.caller(), api.NewCall{Tool: tool.Name, Arguments: arguments, Origin: api.Origin{
		User: strings.TrimSpace(r.field("user")), Tenant: strings.TrimSpace(r.field("tenant")), Context: context, DryRun: r.field("run") != "for real",
	}})
	if err != nil {
		return err
	}
	return r.redirect("/tasks/" + id)
}
