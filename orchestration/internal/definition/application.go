package definition

import (
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
)

// An object belongs to the start-up file or to apply. The other cannot touch it, unless the file allows apply.
const (
	OwnerFile  = "file"
	OwnerApply = "apply"
)

// Object is an agent, the policies or a playbook. With no Body, it is to be removed.
type Object struct {
	Kind Kind
	Name string
	Body any
	// Source is its author's text, if that is known.
	Source string
}

// Application is a change of objects that happens whole or not at all.
type Application struct {
	Owner, By string
	// Source names the file or the version that the objects come from, for the audit trail.
	Source  string
	Objects []Object
	DryRun  bool
	// Restores says that the object is an earlier version.
	Restores bool
	// BasedOn, if set, is the only revision that may be followed. With 0, the object must not be in force.
	BasedOn *int
	// AllowApply is the key of the orchestrator's file.
	AllowApply bool
}

// History is an object's applications, newest first.
type History []api.Definition

// InForce returns the latest application, or the zero value if the object is not in force.
func (h History) InForce() api.Definition {
	if len(h) == 0 || h[0].Version == 0 {
		return api.Definition{}
	}
	return h[0]
}

// overFile returns what apply has done to an object that the file had put in force, ending with the file's own application.
func (h History) overFile() History {
	at := slices.IndexFunc(h, func(d api.Definition) bool { return d.Owner == OwnerFile })
	if at < 1 || h[at].Version == 0 {
		return nil
	}
	return h[:at+1]
}

// Yields reports whether a start leaves what apply has done in force. It does unless the file's version is new since then.
func (a Application) Yields(h History, version int) bool {
	return a.Owner == OwnerFile && a.AllowApply && version != h.InForce().Version &&
		slices.ContainsFunc(h.overFile(), func(d api.Definition) bool { return d.Version == version })
}

// ChangesText reports whether a source is to follow the one in force. A start leaves someone's comments alone, until the file's own are new.
func (a Application) ChangesText(h History, inForce, source string) bool {
	if source == "" || a.Restores || configfile.TextDifference(inForce, source) == "" {
		return false
	}
	fromFile := slices.IndexFunc(h, func(d api.Definition) bool { return d.Owner == OwnerFile && d.By == "" })
	return a.Owner != OwnerFile || fromFile < 1 || h[fromFile].Source != "" && h[fromFile].Source != source
}

// MayReplace refuses a change whose author has not seen the latest.
func (a Application) MayReplace(h History) error {
	if a.BasedOn == nil || *a.BasedOn == len(h) || *a.BasedOn == 0 && h.InForce().Version == 0 {
		return nil
	}
	return contracts.Errorf(contracts.Conflict, "the change is based on revision %d, and the latest is %d; see what has changed in its versions", *a.BasedOn, len(h))
}

// MayChange refuses to touch an object that belongs to the other owner.
func (a Application) MayChange(h History) error {
	switch old := h.InForce(); {
	case old.Version == 0 || old.Owner == a.Owner || a.AllowApply:
		return nil
	case old.Owner == OwnerFile:
		return contracts.Errorf(contracts.Conflict,
			"%s %q belongs to the orchestrator's file; change it there, or set allow_apply: true there and restart", old.Kind, old.Name)
	case h.overFile() != nil:
		return nil // the file allows apply no longer, and takes back what was its own
	default:
		return contracts.Errorf(contracts.Conflict,
			"%s %q belongs to apply; take it out of the file, or first run `callyard remove %[1]s %[2]s`", old.Kind, old.Name)
	}
}
