package e2e

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// scrape returns the value of each series, as Prometheus gets it: with no key.
func (w *world) scrape() map[string]float64 {
	w.t.Helper()
	response, err := http.Get(w.API + "/metrics")
	require.NoError(w.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(w.t, err)
	require.Equal(w.t, http.StatusOK, response.StatusCode, "%s", body)
	values := map[string]float64{}
	for _, sample := range regexp.MustCompile(`(?m)^(\w.*) (\S+)$`).FindAllStringSubmatch(string(body), -1) {
		values[sample[1]], err = strconv.ParseFloat(sample[2], 64)
		require.NoError(w.t, err)
	}
	return values
}

func TestMetricsCountWhatHappened(t *testing.T) {
	var asked atomic.Bool
	w := newWorld(t, "", func(request scripted.Request) scripted.Reply {
		if !asked.Swap(true) {
			return scripted.Reply{Raw: func(out http.ResponseWriter) { out.WriteHeader(http.StatusServiceUnavailable) }}
		}
		return scripted.AsTold(request)
	})
	w.configure(pricedModel + allowedButRefund)
	w.boot()
	w.Key = "secret"
	w.worker("refund")
	task := w.submit("refund {} & made_up {}")
	w.decide(w.request(task).ID, approve)
	w.output(task)
	w.eventually(func() bool { return w.scrape()[`callyard_tasks_ended_total{agent="a",status="completed"}`] == 1 })
	w.output(w.must(w.Call(w.ctx, api.NewCall{Tool: "refund", Origin: api.Origin{DryRun: true}})).ID)

	series := w.scrape()
	assert.Subset(t, series, map[string]float64{
		`callyard_tool_calls_total{outcome="succeeded",tool="refund"}`:                    1,
		`callyard_tool_calls_total{outcome="previewed",tool="refund"}`:                    1,
		`callyard_tool_calls_total{outcome="unknown_tool",tool="(unknown)"}`:              1,
		`callyard_tool_attempts_total{outcome="succeeded",tool="refund"}`:                 1,
		`callyard_tool_queue_duration_seconds_count{tool="refund"}`:                       1,
		`callyard_tool_attempt_duration_seconds_count{tool="refund"}`:                     1,
		`callyard_model_requests_total{model="default",outcome="succeeded"}`:              2,
		`callyard_model_requests_total{model="default",outcome="model_unavailable"}`:      1,
		`callyard_model_request_duration_seconds_count{model="default"}`:                  3,
		`callyard_agent_cost_total{agent="a",model="default"}`:                            0.5,
		`callyard_agent_tokens_total{agent="a",model="default",type="output"}`:            2,
		`callyard_model_tokens_total{model="default",type="output"}`:                      2,
		`callyard_request_wait_duration_seconds_count{kind="approval",status="approved"}`: 1,
	})
	labels := map[string][]string{}
	for name := range series {
		assert.NotContains(t, name, "made_up")
		metric, given, _ := strings.Cut(name, "{")
		labels[metric] = append(groups(`(\w+)="`, given), "job", "instance")
	}

	t.Run("the dashboard and the alerts name only what exists", func(t *testing.T) {
		for _, file := range []string{"../deploy/grafana/callyard.json", "../deploy/prometheus/alerts.yaml"} {
			var document any
			require.NoError(t, yaml.Unmarshal([]byte(fileText(t, file)), &document))
			queries := queriesIn(document)
			require.NotEmpty(t, queries)
			for _, query := range queries {
				metrics, used := namesIn(query)
				require.NotEmpty(t, metrics, query)
				for _, metric := range metrics {
					assert.Subset(t, labels[metric], append(used, "job"), "%s in %s", metric, query)
				}
			}
		}
	})
	t.Run("the manual names every metric, and no other", func(t *testing.T) {
		var served []string
		for metric := range labels {
			served = append(served, groups(`^(callyard_\w+?)(?:_bucket|_sum|_count)?$`, metric)...)
		}
		slices.Sort(served)
		assert.ElementsMatch(t, slices.Compact(served), groups("`(callyard_\\w+)`", fileText(t, "../docs/observability.md")))
	})
}

func TestGaugesComeFromTheRecord(t *testing.T) {
	c := newCluster(newWorld(t, allowedButRefund, scripted.AsTold), 1)
	c.replica("orchestrator", c.API)
	arrived, _ := c.hold("slow")
	c.worker("idle", "unserved").Stop()
	c.worker("refund", "slow, timeout: 1h")
	for _, tool := range []string{"unserved", "unserved", "slow"} {
		c.call(tool, "{}")
	}
	receive(c.world, arrived)
	c.request(c.call("refund", "{}"))

	series := c.scrape()
	assert.Subset(t, series, map[string]float64{
		`callyard_tool_queued_calls{tool="idle"}`:                   0,
		`callyard_tool_running_calls{tool="idle"}`:                  0,
		`callyard_tool_workers{tool="idle"}`:                        0,
		`callyard_tool_oldest_queued_call_age_seconds{tool="idle"}`: 0,
		`callyard_tool_queued_calls{tool="unserved"}`:               2,
		`callyard_tool_running_calls{tool="slow"}`:                  1,
		`callyard_tool_workers{tool="slow"}`:                        1,
		`callyard_open_requests{kind="approval"}`:                   1,
		`callyard_open_requests{kind="outcome"}`:                    0,
	})
	assert.Positive(t, series[`callyard_tool_oldest_queued_call_age_seconds{tool="unserved"}`])
	assert.Positive(t, series[`callyard_oldest_open_request_age_seconds{kind="approval"}`])
	c.eventually(func() bool { return c.scrape()["callyard_ready"] == 1 })

	c.toPostgres.Cut()
	series = c.scrape()
	assert.Subset(t, series, map[string]float64{"callyard_ready": 0})
	assert.NotContains(t, series, `callyard_tool_queued_calls{tool="unserved"}`, "a scaler would take 0 for no work")
}

func fileText(t testing.TB, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// groups returns the first group of each match.
func groups(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// queriesIn returns the PromQL of a dashboard or of a file of rules.
func queriesIn(document any) (queries []string) {
	switch document := document.(type) {
	case []any:
		for _, item := range document {
			queries = append(queries, queriesIn(item)...)
		}
	case map[string]any:
		if query, ok := document["expr"].(string); ok {
			return []string{query}
		}
		for _, member := range document {
			queries = append(queries, queriesIn(member)...)
		}
	case string:
		for _, variable := range groups(`^label_values\((.*)\)$`, document) {
			queries = append(queries, strings.Replace(variable, ", ", " by (", 1)+")")
		}
	}
	return queries
}

// namesIn returns the metrics of a query, and the labels by which it selects and groups.
func namesIn(query string) (metrics, labels []string) {
	const grouping = `\b(?:by|on) \(([^)]*)\)`
	labels = append(groups(`(\w+)[=!]~?=?"`, query), groups(`(\w+)`, strings.Join(groups(grouping, query), " "))...)
	rest := regexp.MustCompile(grouping+`|\{.*?\}|\[.*?\]|\w+\(|\b(sum|max|and)\b`).ReplaceAllString(query, " ")
	return groups(`\b([a-z]\w*)`, rest), labels
}
