package console

import (
	"cmp"
	"slices"
	"strconv"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/eval"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/evalruns"
	"callyard.dev/callyard/orchestration/internal/query"
)

const casesPerPage = 100

func (c *console) evaluationRoutes() routes {
	return routes{
		"GET /evaluations":              c.needsOrEvaluates(access.Audit, c.runList),
		"GET /evaluations/compare":      c.needsOrEvaluates(access.Audit, c.comparisonPage),
		"GET /evaluations/{id}":         c.needsOrEvaluates(access.Audit, c.runPage),
		"POST /evaluations/{id}/delete": c.needs(access.Evaluate, c.deleteRun),
	}
}

// evalWords gives the pages the wording of `callyard eval`.
type evalWords struct{}

func (evalWords) Rate(rate api.EvalRate) string                    { return eval.Rate(rate).String() }
func (evalWords) Model(of api.EvalFigures) string                  { return eval.SideName(of.Model, of.Bare) }
func (evalWords) Cost(used api.Usage) string                       { return eval.Cost(used) }
func (evalWords) Tokens(used api.Usage) int64                      { return used.InputTokens + used.OutputTokens }
func (evalWords) Figures(d api.EvalDifference) []eval.FigureChange { return eval.FigureChanges(d) }
func (evalWords) Caveats(run api.EvalRun) []string                 { return eval.Caveats(run.EvalConditions) }
func (evalWords) Groups(d api.EvalDifference) []eval.ChangeGroup   { return eval.ChangeGroups(d) }
func (evalWords) Paired(d api.EvalDifference) [][][]string         { return eval.PairedCells(d.Paired) }

func (c *console) runList(r *pageRequest) error {
	list, err := c.EvalRuns.List(r.Context(), r.viewer.Principal, r.query("suite"), query.Page{Cursor: r.query("cursor"), Limit: pageSize})
	if err != nil {
		return err
	}
	return r.render("evaluations", "Evaluations", struct {
		evalWords
		Runs        []api.EvalRun
		Suite, Next string
	}{evalWords{}, list.Items, r.query("suite"), r.withQuery("cursor", list.Next)})
}

// caseView is one model's case, with the trial that is worth a look.
type caseView struct {
	eval.Trial
	Name, Model string
	Passed      eval.Rate
	// Noted has the refusals, which another trial may have met.
	Noted eval.Trial
}

// casesOf has the failed ones first, and then those with errors.
func casesOf(report *eval.Report) (cases []caseView) {
	for _, model := range report.Models {
		for _, c := range model.Cases {
			noted, _ := c.WithRefusals()
			cases = append(cases, caseView{c.Example(), c.Name, eval.SideName(model.Model, model.Bare), c.Passed(), noted})
		}
	}
	rank := map[eval.Verdict]int{eval.Errored: 1, eval.Passed: 2}
	slices.SortStableFunc(cases, func(a, b caseView) int { return cmp.Compare(rank[a.Verdict], rank[b.Verdict]) })
	return cases
}

func (c *console) runPage(r *pageRequest) error {
	run, err := c.EvalRuns.Get(r.Context(), r.viewer.Principal, r.PathValue("id"))
	if err != nil {
		return err
	}
	report, err := eval.ParseReport(run.Report)
	if err != nil {
		return err
	}
	earlier, err := c.EvalRuns.List(r.Context(), r.viewer.Principal, run.Suite, query.Page{Cursor: run.ID, Limit: 1})
	if err != nil {
		return err
	}
	skipped, _ := strconv.Atoi(r.query("from"))
	cases, next := casesOf(report), ""
	if cases = cases[min(max(skipped, 0), len(cases)):]; len(cases) > casesPerPage {
		cases, next = cases[:casesPerPage], r.withQuery("from", strconv.Itoa(max(skipped, 0)+casesPerPage))
	}
	return r.render("evaluation", "Evaluation", struct {
		evalWords
		Run       api.EvalRun
		Repeat    int
		Cells     [][]string
		Paired    [][][]string
		Cases     []caseView
		Earlier   []api.EvalRun
		Next      string
		MayDelete bool
	}{evalWords{}, run, report.Repeat, report.Cells(), eval.PairedCells(report.Paired), cases, earlier.Items, next, evalruns.MayDelete(r.viewer.Principal, run)})
}

// comparisonPage takes the earlier of two runs for the baseline, unless one is named as that.
func (c *console) comparisonPage(r *pageRequest) error {
	ids := slices.Concat(r.URL.Query()["baseline"], slices.Sorted(slices.Values(r.URL.Query()["run"])))
	if len(ids) != 2 {
		return contracts.Errorf(contracts.Invalid, "tick exactly two runs to compare them")
	}
	compared, err := c.EvalRuns.Compare(r.Context(), r.viewer.Principal, ids[0], ids[1])
	if err != nil {
		return err
	}
	return r.render("comparison", "Comparison", struct {
		evalWords
		api.EvalComparison
		Regressions, Errors int
	}{evalWords{}, compared, eval.Regressions(compared.Models...), eval.Errors(compared.Models...)})
}

func (c *console) deleteRun(r *pageRequest) error {
	if _, err := c.EvalRuns.Delete(r.Context(), r.viewer.Principal, r.PathValue("id")); err != nil {
		return err
	}
	return r.redirect("/evaluations")
}
