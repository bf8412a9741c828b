package references

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/schema"
)

const unknownArgument = "unknown_argument"

// argument is a name that a safeguard gives for an argument, with the way in which that safeguard looks for it.
type argument struct {
	at configfile.Path
	// lead begins the sentence about it, as in: a policy masks "iban".
	lead string
	// find looks for it in one tool.
	find func(tool) presence
}

// presence is what one tool has of an argument.
type presence struct {
	// declared says that the tool names it, and possible that the tool takes arguments which it does not name.
	declared, possible bool
	// lookAlike is probably the same thing, and escapes the safeguard. near is only a guess at what was meant.
	lookAlike, near string
}

// argument reports one that none of the tools has, or else the first tool in which a look-alike escapes the safeguard.
func (c *checker) argument(a argument, among selection) {
	var all presence
	var escapes string
	for _, t := range among.tools {
		found := a.find(t)
		all.declared, all.possible = all.declared || found.declared, all.possible || found.possible
		if all.lookAlike == "" && found.lookAlike != "" {
			all.lookAlike, escapes = found.lookAlike, t.name
		}
		if all.near == "" {
			all.near = found.near
		}
	}
	m := Mismatch{Rule: unknownArgument, At: a.at}
	switch {
	case all.lookAlike != "" && all.declared:
		m.Rule, m.Mend = "look_alike_argument", fmt.Sprintf("If it is the same thing, name %q too.", all.lookAlike)
		c.report(m, "%s, which misses %q of %q", a.lead, all.lookAlike, escapes)
	case all.lookAlike != "":
		m.Mend = advice(all.lookAlike, "")
		c.report(m, "%s, which %s", a.lead, among.lacks())
	case !all.declared && (!all.possible || all.near != "") && !among.incomplete && len(among.tools) > 0:
		m.Early, m.Mend = among.growing && all.near == "", advice(all.near, "Correct or remove it.")
		c.report(m, "%s, which %s", a.lead, among.lacks())
	}
}

// An OpenAPI tool puts a parameter's place before its name where two have the same one.
var placePrefix = regexp.MustCompile(`^((path|query|header|cookie|body|request)_)+`)

// resemble looks among a tool's members, at any depth, for what a path may have been meant to reach.
// It passes over those that the safeguard covers by another name.
func resemble(t tool, path schema.Path, covered func(schema.Path) bool) (p presence) {
	members, open := t.Members()
	members = slices.DeleteFunc(members, covered)
	var names []string
	for _, member := range members {
		sameName := alike(placePrefix.ReplaceAllString(last(member), ""), placePrefix.ReplaceAllString(last(path), ""))
		if p.lookAlike == "" && (sameName || plain(member.String()) == plain(path.String())) {
			p.lookAlike = member.String()
		}
		names = append(names, member.String())
	}
	p.possible, p.near = open, closest(path.String(), names)
	return p
}

func last(path schema.Path) string { return path[len(path)-1] }

// throughLists writes a path as bind and editable take it: one that meets a list goes on in its items.
func throughLists(path string) string { return strings.ReplaceAll(path, schema.AnyItem, "") }

// editable reports the entries that name no argument. What they were meant for could not be edited.
func (c *checker) editable(at configfile.Path, owner string, paths []string, among selection) {
	for i, path := range paths {
		c.argument(argument{at.To("editable", i), fmt.Sprintf("%s lets approvers edit %q", owner, path), atPath(path)}, among)
	}
}

// atPath looks for a path as bind takes it.
func atPath(path string) func(tool) presence {
	return func(t tool) presence {
		if t.Declares(path) || unexpanded(path) {
			return presence{declared: true}
		}
		found := resemble(t, strings.Split(path, "."), func(schema.Path) bool { return false })
		return presence{possible: found.possible, near: throughLists(cmp.Or(found.lookAlike, found.near))}
	}
}
