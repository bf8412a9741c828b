package console

import (
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
)

type section struct {
	Name, Path string
	Current    bool
	// rights has those of which the viewer needs one.
	rights []access.Right
	// also has the other paths whose pages belong to the section.
	also []string
}

var sections = []section{
	{Name: "Inbox", Path: "/", also: []string{"/requests", "/decisions"}, rights: []access.Right{access.ReadRequests}},
	{Name: "Overview", Path: "/overview", rights: []access.Right{access.ReadOverview}},
	{Name: "Tasks", Path: "/tasks", rights: []access.Right{access.ReadTasks, access.Evaluate}},
	{Name: "Tools", Path: "/tools", rights: []access.Right{access.ReadCatalog}},
	{Name: "Definitions", Path: "/definitions", also: []string{"/playbooks"}, rights: []access.Right{access.ReadDefinitions}},
	{Name: "Controls", Path: "/controls", rights: []access.Right{access.ReadCatalog}},
	{Name: "Audit", Path: "/audit", rights: []access.Right{access.Audit}},
	{Name: "Evaluations", Path: "/evaluations", rights: []access.Right{access.Evaluate, access.Audit}},
}

func (r *pageRequest) sections() []section {
	first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	return r.viewer.mayOpen(sections, "/"+first)
}

// mayOpen leaves out the sections that the viewer would be refused, and marks the one that has the path.
func (v viewer) mayOpen(all []section, path string) (open []section) {
	for _, s := range all {
		if s.Current = s.Path == path || slices.Contains(s.also, path); v.Needs(s.rights...) == nil {
			open = append(open, s)
		}
	}
	return open
}

// pauseBanner names the first of the pauses that hold, and counts the others.
type pauseBanner struct {
	Pauses []pauseView
	More   int
}

const (
	pausesInBanner = 2
	bannerBytes    = 120
)

// pauseBanner is nil for whoever may not list pauses. It is empty if the record does not answer, so that the page can still say so.
func (r *pageRequest) pauseBanner() *pauseBanner {
	if r.pauses == nil || r.viewer.Needs(access.ReadCatalog) != nil {
		return nil
	}
	pauses, _ := r.pauses(r.Context(), r.viewer.Principal)
	banner := &pauseBanner{More: max(0, len(pauses)-pausesInBanner)}
	for _, pause := range pauses[:len(pauses)-banner.More] {
		banner.Pauses = append(banner.Pauses, pauseView{pause})
	}
	return banner
}

// bannerAlone lets an open page learn of a pause without being loaded again.
func bannerAlone(r *pageRequest) error { return r.render("banner", "", nil) }

type pauseView struct{ api.Pause }

// Holds says which calls wait, as the start of a sentence.
func (p pauseView) Holds() string { return "All " + text.Calls(p.Tools, p.Agents, p.Tenant) }

// Briefly is Holds with room for it in a banner.
func (p pauseView) Briefly() string { return text.Clip(p.Holds(), bannerBytes) }

// Why is the start of the reason.
func (p pauseView) Why() string { return text.Line(text.Clip(p.Reason, bannerBytes)) }
