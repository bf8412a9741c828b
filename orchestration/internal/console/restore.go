package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// reviewRestore is for the page of an earlier version. A stale page's Restore leads there, and names its revision.
func (c *console) reviewRestore(r *pageRequest, v *definitionView) (err error) {
	if since, err := strconv.Atoi(r.query("since")); err == nil {
		v.noteMissed(since)
	}
	restored := v.History[slices.IndexFunc(v.History, func(d api.Definition) bool { return d.Version == v.Shown.Version })]
	v.Review.Own, v.Review.Button = compareTexts(v.Latest.Source, restored.Source), fmt.Sprint("Restore version ", v.Shown.Version)
	if v.Judges() {
		v.Review.Replay, err = c.replay(r, v.Kind, v.Name, v.Shown.Content)
	}
	return err
}

func (c *console) restore(r *pageRequest) error {
	kind, err := r.kindToChange()
	if err != nil {
		return err
	}
	version, err := strconv.ParseInt(r.field("version"), 10, 32)
	if err != nil {
		return contracts.Errorf(contracts.Invalid, "a version is a whole number")
	}
	basedOn, _ := strconv.Atoi(r.field("based_on"))
	ref, applier := definition.Ref{Kind: kind.Kind, Name: r.definitionName(), Version: int(version)}, c.Definitions
	link := definitionLink{string(ref.Kind), ref.Name}
	applier.BasedOn = &basedOn
	restored, err := applier.Restore(r.Context(), r.viewer.Principal, ref, false)
	if errors.Is(err, contracts.Conflict) {
		if v, err := c.openDefinition(r, kind, ref.Name, nil); err == nil && !v.Fixed {
			return r.redirect(link.address("", url.Values{"version": {fmt.Sprint(version)}, "since": {fmt.Sprint(basedOn)}}))
		}
	}
	if err != nil {
		return reworded(err, placeInVersion, "In this version, ")
	}
	if warnings := strings.Join(restored.Warnings, "\n"); warnings != "" {
		r.showMessage(http.StatusOK, fmt.Sprintf("Version %d is in force, with warnings:\n%s", version, placeInVersion.ReplaceAllString(warnings, "")))
		return nil
	}
	return r.showApplied(link)
}
