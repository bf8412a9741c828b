package references

import (
	"fmt"
	"slices"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/schema"
)

const unknownValue = "unknown_value"

// condition is an expression, as the things that it reads.
type condition []expr.Read

// reader is where an expression stands.
type reader struct {
	at    configfile.Path
	owner string
	// denies names the tools whose calls are denied if it fails, and otherwise is what to do about one of them.
	denies    []string
	otherwise string
}

func (c *checker) expression(r reader, reads condition, among selection) {
	at := r.at
	reads = reads.withKeys(among)
	for _, read := range reads {
		switch variable, path := read.Path[0], schema.Path(read.Path[1:]); {
		case variable == "args" && len(path) > 0:
			find := func(t tool) presence { return reads.find(t, path) }
			c.argument(argument{at, r.owner + " reads " + schema.Path(read.Path).String(), find}, among)
			c.choices(r, read, among)
			c.unguarded(r, reads, path, among)
		case variable == "tool":
			for _, name := range read.Equals {
				c.toolName(Mismatch{Rule: UnmatchedPattern, At: at}, r.owner+" compares tool with", name, nil)
			}
		case variable == "agent":
			// The agent of a call with no model is "".
			for _, name := range slices.DeleteFunc(read.Equals, func(name string) bool { return name == "" }) {
				c.agentName(at, r.owner+" compares agent with", name)
			}
		}
	}
}

// withKeys adds a read for each "name" in args.member, unless the member can be a list.
func (reads condition) withKeys(among selection) condition {
	for _, read := range reads {
		item := append(slices.Clone(read.Path[1:]), schema.AnyItem)
		isList := len(item) > 1 && slices.ContainsFunc(among.tools, func(t tool) bool { return t.Member(item).Known == len(item) })
		for _, key := range read.Contains {
			if read.Path[0] == "args" && !isList {
				reads = append(reads, expr.Read{Path: append(slices.Clip(read.Path), key), Tested: true})
			}
		}
	}
	return reads
}

func (reads condition) find(t tool, path schema.Path) presence {
	member := t.Member(path)
	if member.Known == len(path) {
		return presence{declared: true}
	}
	// What follows the first unknown step says nothing of what was meant.
	known, unknown, rest := path[:member.Known], path[member.Known], path[member.Known+1:]
	found := presence{possible: member.Open}
	corrected := func(name string) string {
		return slices.Concat(schema.Path{"args"}, known, schema.Path{name}, rest).String()
	}
	beside := slices.DeleteFunc(member.Beside, func(name string) bool { return name == schema.AnyItem })
	if near := closest(unknown, beside); near != "" {
		found.near = corrected(near)
		if alike(near, unknown) && !reads.reach(append(slices.Clip(known), near)) {
			found.lookAlike = found.near
		}
	} else if !member.Open && last(path) != schema.AnyItem {
		if elsewhere := resemble(t, path, reads.reach).lookAlike; elsewhere != "" {
			found.lookAlike = "args." + elsewhere
		}
	}
	return found
}

// reach reports whether the condition reads an argument, or a member of it.
func (reads condition) reach(path schema.Path) bool {
	return slices.ContainsFunc(reads, func(read expr.Read) bool {
		return read.Path[0] == "args" && startsWith(read.Path[1:], path)
	})
}

func startsWith(path, start []string) bool {
	return len(path) >= len(start) && slices.Equal(path[:len(start)], start)
}

// choices reports a text that an argument is compared with and can never be.
func (c *checker) choices(r reader, read expr.Read, among selection) {
	var choices []string
	for _, t := range among.tools {
		member := t.Member(read.Path[1:])
		if member.Choices == nil && (member.Open || member.Known == len(read.Path)-1) {
			return
		}
		choices = append(choices, member.Choices...)
	}
	for _, written := range read.Equals {
		if choices == nil || among.incomplete || slices.Contains(choices, written) {
			continue
		}
		near := closest(written, choices)
		mend := advice(near, fmt.Sprintf("Its values include %q.", choices[:min(len(choices), 10)]))
		c.report(Mismatch{Rule: unknownValue, At: r.at, Early: among.growing && near == "", Mend: mend},
			"%s compares %s with %q, which it can never be", r.owner, schema.Path(read.Path), written)
	}
}

// looksFirst reports whether the expression may ask what a call has before it reads that.
func (reads condition) looksFirst() bool {
	return slices.ContainsFunc(reads, func(read expr.Read) bool { return read.Tested || read.Path[0] == "tool" })
}

// unguarded reports a tool that the rule names beside one that has the argument. For that tool the condition fails, which denies the call.
func (c *checker) unguarded(r reader, reads condition, path schema.Path, among selection) {
	has := func(t tool) bool { return t.Member(path).Known == len(path) }
	if reads.looksFirst() || !slices.ContainsFunc(among.tools, has) {
		return
	}
	for _, t := range among.tools {
		if found := reads.find(t, path); slices.Contains(r.denies, t.name) && !found.declared && !found.possible && found.lookAlike == "" {
			c.report(Mismatch{Rule: unknownArgument, At: r.at, Mend: "That denies its calls. Guard it with has(), or " + r.otherwise + "."},
				"%s reads args.%s, which %q does not have", r.owner, path, t.name)
		}
	}
}
