package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/playbook"
)

// definitionView is a definition's page. For a new one it has no name and no history.
type definitionView struct {
	definitionKind
	Name, Summary string
	History       []api.Definition
	// Shown is the revision on the page. Latest is the newest, whose version is 0 after a removal.
	Shown, Latest api.Definition
	// Changes lead to Shown from the revision From.
	From    int
	Changes []diffLine
	Steps   *playbook.Playbook

	MayChange, JustApplied bool
	// Fixed says that only the orchestrator's file can change it.
	Fixed bool

	// Source and Given are the editor's texts, and BasedOn is the revision with which it was opened.
	Source, Given string
	BasedOn       int
	Review        review
	Trial         *api.Trial
}

func (v definitionView) Link() definitionLink { return definitionLink{string(v.Kind), v.Name} }

// InForce reports whether the page has the version that runs, with its latest text.
func (v definitionView) InForce() bool { return v.Shown.Revision == v.Latest.Revision }

// revision returns the zero value for one that there is not.
func (v definitionView) revision(number int) api.Definition {
	if number < 1 || number > len(v.History) {
		return api.Definition{}
	}
	return v.History[len(v.History)-number]
}

// openDefinition shows the first entry of the history that is wanted and is no removal.
func (c *console) openDefinition(r *pageRequest, kind definitionKind, name string, wanted func(api.Definition) bool) (v definitionView, err error) {
	v = definitionView{definitionKind: kind, Name: name}
	if v.History, err = c.Query.History(r.Context(), kind.Kind, name); err != nil {
		return v, err
	}
	at := slices.IndexFunc(v.History, func(d api.Definition) bool { return d.Version > 0 && (wanted == nil || wanted(d)) })
	if at < 0 {
		return v, contracts.Errorf(contracts.NotFound, "the %s has no version with that number", kind.Kind)
	}
	v.Shown, v.Latest = v.History[at], v.History[0]
	v.Source, v.BasedOn, v.Summary = v.Shown.Source, v.Latest.Revision, summaryOfDefinition(kind.Kind, v.Shown.Content)
	v.From, v.Changes = v.Shown.Revision-1, diffLines(v.Shown.Difference)
	v.Fixed = v.Latest.Owner == definition.OwnerFile && v.Latest.Version != 0 && !c.Definitions.File.AllowApply
	v.MayChange = r.viewer.Needs(kind.right()) == nil && !v.Fixed
	if kind.IsPlaybook() {
		v.Steps = new(contentAs[playbook.Playbook](v.Shown.Content))
		v.Given = firstGiven(v.Steps)
	}
	return v, nil
}

// definitionPage shows the version or the revision that is asked for, or else the last that was in force.
func (c *console) definitionPage(r *pageRequest) error {
	kind, err := r.definitionKind()
	if err != nil {
		return err
	}
	is := func(parameter string, number int) bool {
		return r.query(parameter) == "" || r.query(parameter) == strconv.Itoa(number)
	}
	v, err := c.openDefinition(r, kind, r.definitionName(), func(d api.Definition) bool { return is("version", d.Version) && is("revision", d.Revision) })
	if err != nil {
		return err
	}
	if from, err := strconv.Atoi(r.query("from")); err == nil {
		v.From, v.Changes = v.revision(from).Revision, compareTexts(v.revision(from).Source, v.Shown.Source)
	}
	v.JustApplied = r.URL.Query().Has("applied")
	if v.MayChange && v.Shown.Version != v.Latest.Version {
		if err := c.reviewRestore(r, &v); err != nil {
			return err
		}
	}
	return r.showDefinition(http.StatusOK, v)
}

func newDefinition(kind definitionKind) definitionView {
	v := definitionView{definitionKind: kind, Source: kind.firstDraft, MayChange: true}
	if kind.IsPlaybook() {
		return v.drawn(v.Source)
	}
	return v
}

// drawn has a draft's steps, and the data with which its dry run begins.
func (v definitionView) drawn(source string) definitionView {
	if v.Steps = draftSteps(source); v.Steps != nil {
		v.Given = firstGiven(v.Steps)
	}
	return v
}

func (c *console) newDefinitionPage(r *pageRequest) error {
	kind, err := r.kindToChange()
	if err != nil {
		return err
	}
	return r.showDefinition(http.StatusOK, newDefinition(kind))
}

func (r *pageRequest) showDefinition(status int, v definitionView) error {
	return r.renderAs(status, "definition", cmp.Or(text.Line(v.Name), "New "+string(v.Kind)), v)
}
