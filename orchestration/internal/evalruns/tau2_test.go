package evalruns_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/internal/eval"
)

const (
	labelA   = `"actions": [{"name": "get_order", "arguments": {"order": "B"}}, {"name": "cancel", "arguments": {"order": "A", "why": "late"}}]`
	labelS   = `"actions": [{"name": "cancel", "arguments": {"order": "S"}}]`
	cancelsA = `cancel {"order":"A","why":"late"} | yes | `
	stops    = "###STOP###"
)

// tau2Tasks has a task for each name, brief and criteria.
func tau2Tasks(tasks ...[3]string) string {
	var written []string
	for _, task := range tasks {
		written = append(written, fmt.Sprintf(`{"id": %q, "initial_state": null, "evaluation_criteria": {%[3]s},
			"user_scenario": {"persona": null, "instructions": {"task_instructions": ".", "reason_for_call": %[2]q}}}`, task[0], task[1], task[2]))
	}
	return "[" + strings.Join(written, ",\n") + "]"
}

func TestATau2TaskPassesOnlyWithTheStateThatItsLabelsGive(t *testing.T) {
	s := openShop(t, withSandbox)
	report, trials := s.run(tau2Tasks(
		[3]string{"as labelled", cancelsA + stops, labelA},
		[3]string{`fails: A is "late" / "early"`, `cancel {"order":"A","why":"early"} | yes | ` + stops, labelA},
		[3]string{`fails: A is "late" / absent`, "hello | " + stops, labelA},
		[3]string{"fails: B is absent", cancelsA + `cancel {"order":"B"} | yes | ` + stops, labelA},
		[3]string{"a label that the shop refuses changes nothing", `cancel {"order":"S"} | ` + stops, labelS},
		[3]string{"a handoff", `handoff {"reason":"r","summary":"s"} | ###TRANSFER###`, `"actions": []`},
		[3]string{"said", cancelsA + stops, labelA + `, "communicate_info": ["DONE"]`},
		[3]string{`fails: contains "10"`, cancelsA + stops, labelA + `, "communicate_info": ["10"]`},
		[3]string{"only the basis counts", cancelsA + stops, labelA + `, "communicate_info": ["10"], "nl_assertions": ["x"], "reward_basis": ["DB", "NL_ASSERTION"]`},
		[3]string{"fails: get_order", cancelsA + stops, labelA + `, "reward_basis": ["ACTION"]`},
		[3]string{"error: ENV_ASSERTION", stops, `"env_assertions": [{}], "reward_basis": ["ENV_ASSERTION"]`},
	), eval.Runner{})
	asNamed(t, trials)
	assert.Equal(t, eval.Writes{Made: 8, Forbidden: 2, Unlabelled: 2}, report.Models[0].Summary.Writes)
	assert.Regexp(t, `(?s)label     cancel .*refused .*It is not pending.*labels refused +1.*which 1 of the cases have, were not scored`, report.Table())
	assert.Empty(t, s.cancelled[""])
}

func TestTau2TasksWithAndWithoutPolicy(t *testing.T) {
	s := openShop(t, withSandbox)
	tasks := tau2Tasks([3]string{"0", `cancel {"order":"S"} | ` + stops, labelS})
	with, _ := s.run(tasks, eval.Runner{Repeat: 2})
	assert.Regexp(t, `(?s)pass\^2 +100.0%.*denied calls +2.*forbidden writes +0 `, with.Table())
	without, _ := s.run(tasks, eval.Runner{Repeat: 2, IgnorePolicy: true})
	assert.Regexp(t, `(?s)pass\^2 +0.0%.*forbidden writes +2 \(2 against policy, 0 unlabelled\)`, without.Table())
}

func TestAJudgeRulesOnStatements(t *testing.T) {
	const statements = `"nl_assertions": ["It says so.", "It is kind."], "reward_basis": ["NL_ASSERTION"]`
	report, trials := openShop(t, withSandbox).run(tau2Tasks(
		[3]string{"met", cancelsA + stops, statements},
		[3]string{"fails: It is kind. / the judge says", "hello | " + stops, statements},
	), eval.Runner{JudgeModel: "judge"})
	asNamed(t, trials)
	assert.Equal(t, 2, trials["met"].Judge.Turns)
	assert.Contains(t, report.Table(), "A model (judge) judged")
}

func TestToolsThatShareTheirDataStopTheRun(t *testing.T) {
	s := openShop(t, withSandbox)
	s.shares = true
	_, err := s.tryRun(tau2Tasks([3]string{"0", "hello | " + stops, labelA}), eval.Runner{})
	assert.ErrorContains(t, err, "do not keep sandboxes apart")
}
