package console

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/signed"
	"callyard.dev/callyard/orchestration/internal/query"
)

const (
	// A step of a verification ends after so many tasks, or with the first page after so long.
	verifiedInAStep, verifyFor = 250, 2 * time.Second
	verifiedInAPage            = 25
	maxFaultsShown             = 100
)

// verification is how far a check has come. The form carries it from step to step, so any replica can go on.
type verification struct {
	Task, Tenant, Cursor  string
	Tasks, Events, Faulty int64
	Faults                []chainFault
	// Definitions says that their chain has been checked too.
	Started, Done, Definitions bool
}

type chainFault struct{ Task, Problem string }

// HasTask is false for the chain of the definitions.
func (f chainFault) HasTask() bool { return f.Task != api.DefinitionsChain }

// Carried is what the next step's form sends.
func (v verification) Carried() string { return string(jsonx.Must(v)) }

func (v *verification) add(chains []api.Chain) {
	for _, chain := range chains {
		if v.Events += chain.Events; chain.Task == api.DefinitionsChain {
			v.Definitions = true
		} else {
			v.Tasks++
		}
		if chain.AlteredAt == 0 {
			continue
		}
		if v.Faulty++; len(v.Faults) < maxFaultsShown {
			v.Faults = append(v.Faults, chainFault{chain.Task, signed.Alteration(chain)})
		}
	}
}

func verifyPage(r *pageRequest) error {
	return r.render("verify", "Verify", verification{Task: r.query("task"), Tenant: r.query("tenant")})
}

// verifySome is a POST, so that no link can make up what earlier steps have found.
func (c *console) verifySome(r *pageRequest) error {
	v := verification{Task: strings.TrimSpace(r.field("task")), Tenant: strings.TrimSpace(r.field("tenant")), Started: true}
	if carried := r.field("so_far"); carried != "" && json.Unmarshal([]byte(carried), &v) != nil {
		return contracts.Errorf(contracts.Invalid, "the form is damaged; start the check again")
	}
	by, err := r.actFor(v.Tenant)
	if err == nil {
		err = c.verifyStep(r.Context(), &v)
	}
	if err == nil && v.Done && v.Task == "" && by.Tenant == "" {
		var list api.List[api.Chain]
		list, err = c.Query.Verify(r.Context(), api.DefinitionsChain, query.Page{Limit: 1})
		v.add(list.Items)
	}
	if err != nil {
		return err
	}
	return r.render("verify", "Verify", v)
}

func (c *console) verifyStep(ctx context.Context, v *verification) error {
	began := time.Now()
	for checked := 0; !v.Done && checked < verifiedInAStep && time.Since(began) < verifyFor; checked += verifiedInAPage {
		list, err := c.Query.Verify(ctx, v.Task, query.Page{Cursor: v.Cursor, Limit: verifiedInAPage})
		if err != nil {
			return err
		}
		v.add(list.Items)
		v.Cursor, v.Done = list.Next, list.Next == ""
	}
	return nil
}
