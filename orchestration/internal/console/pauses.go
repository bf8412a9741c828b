package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/task"
)

type pauseRow struct {
	pauseView
	MayEnd bool
}

// MayPause says whether a tool's or an agent's page offers that.
func (v viewer) MayPause() bool { return v.Needs(access.Pause) == nil }

// knownNames are what a field for a tool or an agent suggests.
type knownNames struct{ Tools, Agents []string }

func (c *console) knownNames(r *pageRequest) (knownNames, error) {
	inForce, err := c.Query.InForce(r.Context())
	return knownNames{inForce.Names(definition.KindTool, definition.KindPlaybook), inForce.Names(definition.KindAgent)}, err
}

func (c *console) pauseList(r *pageRequest) error {
	pauses, err := c.Query.Pauses(r.Context(), r.viewer.Principal)
	known, knownErr := c.knownNames(r)
	if err = cmp.Or(err, knownErr); err != nil {
		return err
	}
	rows := make([]pauseRow, len(pauses))
	for i, pause := range pauses {
		rows[i] = pauseRow{pauseView{pause}, task.MayEnd(r.viewer.Principal, pause)}
	}
	return r.render("pauses", "Pauses", struct {
		Pauses   []pauseRow
		MayPause bool
		Known    knownNames
		Asked    url.Values
	}{rows, r.viewer.MayPause(), known, r.URL.Query()})
}

func pauseIn(fields url.Values) (order api.NewPause, _ error) {
	var toolsErr, agentsErr error
	order.Tools, toolsErr = namesIn(fields.Get("tool"), "tools", maxPatterns)
	order.Agents, agentsErr = namesIn(fields.Get("agent"), "agents", maxPatterns)
	order.Tenant = strings.TrimSpace(fields.Get("tenant"))
	return order, cmp.Or(toolsErr, agentsErr)
}

// newPausePage says what a pause would hold, and asks for its reason.
func (c *console) newPausePage(r *pageRequest) error {
	order, err := pauseIn(r.URL.Query())
	if err != nil {
		return err
	}
	if order.Tenant, err = r.viewer.TenantFor(order.Tenant); err != nil {
		return err
	}
	warnings, err := c.Tasks.CheckPause(r.Context(), order.Tools, order.Agents)
	if err != nil {
		return err
	}
	return r.render("newpause", "Pause calls", struct {
		pauseView
		Warnings []string
		Back     string
	}{pauseView{api.Pause{NewPause: order}}, warnings, addressWith("/controls", r.URL.Query())})
}

func (c *console) pause(r *pageRequest) error {
	order, err := pauseIn(r.PostForm)
	if err != nil {
		return err
	}
	if order.Reason, err = r.reasonGiven(); err != nil {
		return err
	}
	if _, err := c.Tasks.Pause(r.Context(), r.caller(), order); err != nil {
		return err
	}
	return r.redirect("/controls")
}

func (c *console) resumePage(r *pageRequest) error {
	pauses, err := c.Query.Pauses(r.Context(), r.viewer.Principal)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(pauses, func(pause api.Pause) bool { return pause.ID == r.PathValue("id") })
	if at < 0 {
		return contracts.Errorf(contracts.NotFound, "there is no such pause; someone may have ended it")
	}
	return r.render("resume", "Resume calls", pauseRow{pauseView{pauses[at]}, task.MayEnd(r.viewer.Principal, pauses[at])})
}

func (c *console) resume(r *pageRequest) error {
	reason, err := r.reasonGiven()
	if err != nil {
		return err
	}
	if _, err := c.Tasks.Resume(r.Context(), r.viewer.Principal, r.PathValue("id"), reason); err != nil {
		return err
	}
	return r.redirect("/controls")
}
