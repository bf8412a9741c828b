package console

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"

	"callyard.dev/callyard/orchestration/internal/definition"
)

// definitionLink makes the addresses of an agent, the policies, a playbook, a total or a trigger.
type definitionLink struct{ kind, name string }

func linkToDefinition(kind, name string) definitionLink { return definitionLink{kind, name} }

func playbookLink(name string) definitionLink {
	return definitionLink{string(definition.KindPlaybook), name}
}

// unfitForPaths cannot be a step of a path, however they are escaped: browsers resolve the dots, and the routes take the others for their own.
var unfitForPaths = []string{".", "..", "/", "~new"}

func (l definitionLink) address(below string, query url.Values) string {
	step := url.PathEscape(l.name)
	if slices.Contains(unfitForPaths, l.name) {
		step = "~"
		query.Set("name", l.name)
	}
	if len(query) > 0 {
		below += "?" + query.Encode()
	}
	return "/definitions/" + l.kind + "/" + step + below
}

// Page shows the version that is in force.
func (l definitionLink) Page() string { return l.address("", url.Values{}) }

// Version shows one version, with its last text.
func (l definitionLink) Version(number int) string {
	return l.address("", url.Values{"version": {strconv.Itoa(number)}})
}

// Revision shows one entry of the list of versions.
func (l definitionLink) Revision(number int) string {
	return l.address("", url.Values{"revision": {strconv.Itoa(number)}})
}

// Restore takes the form that restores a version.
func (l definitionLink) Restore() string { return l.address("/restore", url.Values{}) }

func (r *pageRequest) definitionName() string { return cmp.Or(r.query("name"), r.PathValue("name")) }
