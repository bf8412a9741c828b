package console

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/config"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/query"
)

// maxReplayedCalls keeps a replay to seconds.
const maxReplayedCalls = 5000

// review is what someone sees before they put a draft or an earlier version in force.
type review struct {
	Editing       bool
	Tone, Message string
	// Missed are the revisions since the page was opened, and Theirs is what those have changed.
	Missed []api.Definition
	Theirs []diffLine
	// Own is what would change in the text that is in force.
	Own    []diffLine
	Replay *query.Replayed
	// Seen is the value of the button that goes on, and Button its words. It holds for this text, these warnings and the latest revision alone.
	Seen, Button string
}

func (v *definitionView) noteMissed(since int) {
	if since = max(since, 0); since < v.Latest.Revision {
		v.Review.Missed, v.Review.Theirs = v.History[:v.Latest.Revision-since], compareTexts(v.revision(since).Source, v.Latest.Source)
	}
}

// saveDraft checks a draft, and applies it if a button says so and its author has seen all that speaks against it.
func (c *console) saveDraft(r *pageRequest, v *definitionView, draft api.Apply) error {
	object, change, warnings, err := c.checkDraft(r, v, draft)
	if err != nil {
		return err
	}
	if change.Unchanged && !change.TextOnly {
		v.Review.Tone, v.Review.Message = "good", fmt.Sprintf("Nothing differs from version %d, which is in force.", change.Version)
		return nil
	}
	v.noteMissed(v.BasedOn)
	stale, judges := v.Review.Missed != nil, v.Judges() && !change.TextOnly
	seen := fmt.Sprintf("%x", sha256.Sum256(jsonx.Must([]any{v.Source, warnings, v.Latest.Revision})))
	if r.field("seen") == seen || r.field("action") == "save" && !stale && !judges && warnings == "" {
		draft.BasedOn = &v.Latest.Revision
		_, err := c.Definitions.Apply(r.Context(), r.viewer.Principal, draft)
		if errors.Is(err, contracts.Conflict) {
			return contracts.Errorf(contracts.Conflict, "someone else has saved at this very moment. Your text is kept; press Check to see their change")
		}
		v.Name, v.JustApplied = object.Name, err == nil
		return err
	}
	v.Review.Own = compareTexts(v.Latest.Source, v.Source)
	v.Review.Tone, v.Review.Message = "good", fmt.Sprintf("No faults. Saving puts this in force as version %d.", change.Version)
	if change.TextOnly {
		v.Review.Message = fmt.Sprintf("No faults. Only comments or layout differ, so it stays version %d.", change.Version)
	}
	if judges {
		if v.Review.Replay, err = c.replay(r, object.Kind, object.Name, jsonx.Must(object.Body)); err != nil {
			return err
		}
		v.Review.Seen, v.Review.Button = seen, fmt.Sprintf("Save as version %d", change.Version)
		v.Review.Message = "No faults, and nothing is saved yet. Look at the replay, and save below it."
	}
	if warnings != "" {
		v.Review.Seen, v.Review.Button = seen, "Save despite warnings"
		v.Review.Tone, v.Review.Message = "warn", "Warnings, and nothing is saved yet:\n"+warnings
	}
	if stale {
		v.Review.Seen, v.Review.Button = seen, "Save in place of theirs"
		return contracts.Errorf(contracts.Conflict, "this %s has been changed since you opened it. Your text is kept, and nothing is saved yet.%s", v.Kind, strings.TrimSuffix("\n"+warnings, "\n"))
	}
	return nil
}

// checkDraft also refuses a draft that is not the definition which its author had before them.
func (c *console) checkDraft(r *pageRequest, v *definitionView, draft api.Apply) (object definition.Object, change api.Definition, warnings string, err error) {
	checked, err := c.Definitions.Check(r.Context(), r.viewer.Principal, draft)
	if err != nil {
		return object, change, "", err
	}
	switch object = checked.Objects[0]; {
	case len(checked.Objects) > 1 || object.Kind != v.Kind:
		return object, change, "", contracts.Errorf(contracts.Invalid, "this page takes one %s, and nothing else", v.Kind)
	case v.Name != "" && object.Name != v.Name:
		return object, change, "", contracts.Errorf(contracts.Invalid, "the name must stay %s; for another, start a new %s", v.Name, v.Kind)
	}
	draft.DryRun = true
	applied, err := c.Definitions.Apply(r.Context(), r.viewer.Principal, draft)
	if err != nil {
		return object, change, "", err
	}
	if change = applied.Items[0]; v.Name == "" && (change.Previous != 0 || change.Unchanged) {
		return object, change, "", contracts.Errorf(contracts.Conflict, "there is a %s named %s already", v.Kind, object.Name)
	}
	if c.losesVariables(r, v.revision(v.BasedOn)) {
		checked.Warnings = append(checked.Warnings, "The value of a variable cannot be worked out, so its fallback would take its place. Write the value itself.")
	}
	return object, change, placeInDraft.ReplaceAllString(strings.Join(checked.Warnings, "\n"), "Line $1: "), nil
}

// losesVariables reports whether a revision's own text would be saved as other content.
func (c *console) losesVariables(r *pageRequest, opened api.Definition) bool {
	if !strings.Contains(opened.Source, ":-") || !strings.Contains(r.field("source"), ":-") {
		return false
	}
	again, err := c.Definitions.Check(r.Context(), r.viewer.Principal, api.Apply{Content: opened.Source, Variables: config.VariablesOf(opened)})
	return err == nil && !slices.Equal(jsonx.Must(again.Objects[0].Body), opened.Content)
}

func (c *console) replay(r *pageRequest, kind definition.Kind, name string, content api.Value) (*query.Replayed, error) {
	replayed, err := c.Query.Replay(r.Context(), kind, name, content, maxReplayedCalls)
	return &replayed, err
}

func (r *pageRequest) showApplied(link definitionLink) error {
	return r.redirect(link.address("", url.Values{"applied": {""}}))
}
