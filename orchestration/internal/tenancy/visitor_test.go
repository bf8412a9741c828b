package tenancy_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

// visitor has one key, with which they use the API and the console.
type visitor struct {
	in  *installation
	key string
	http.Client
	csrf string
}

func (in *installation) as(key string) *visitor {
	if in.visitors[key] == nil {
		jar, _ := cookiejar.New(nil)
		stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		in.visitors[key] = &visitor{in: in, key: key, Client: http.Client{Jar: jar, CheckRedirect: stay}}
	}
	return in.visitors[key]
}

func isPage(route string) bool {
	return !strings.Contains(route, " /v1/") && !strings.Contains(route, "/mcp")
}

var csrfField = regexp.MustCompile(`name="csrf" value="(\w+)"`)

// do returns the status, the headers and the body.
func (v *visitor) do(route, target, body string) string {
	method, _, _ := strings.Cut(route, " ")
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	if isPage(route) {
		body += "&csrf=" + v.csrf
	} else {
		header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "Authorization": {"Bearer " + v.key}}
	}
	if target == "/mcp" {
		addMCPHeaders(header, body)
	}
	if slices.Contains([]string{firstTask, slowCall, pause}, body) {
		header.Set("Idempotency-Key", route)
	}
	if v.key == "vendor" {
		header.Set("Callyard-Tenant", "globex")
	}
	request, err := http.NewRequestWithContext(v.in.Ctx, method, v.in.Server+target, strings.NewReader(body))
	require.NoError(v.in.T, err)
	request.Header = header
	response, err := v.Do(request)
	require.NoError(v.in.T, err)
	defer response.Body.Close()
	var answer strings.Builder
	fmt.Fprintln(&answer, response.Status)
	require.NoError(v.in.T, response.Header.WriteSubset(&answer, map[string]bool{"Date": true, "Content-Length": true, "Set-Cookie": true}))
	if endless := method == http.MethodGet && response.Header.Get("Content-Type") == "text/event-stream"; !endless {
		_, err = io.Copy(&answer, response.Body)
		require.NoError(v.in.T, err)
	}
	return answer.String()
}

// jsonIn returns the last JSON object of an answer, which may be a stream.
func jsonIn(answer string) string {
	line := answer[strings.LastIndex(strings.TrimSpace(answer), "\n")+1:]
	return strings.TrimPrefix(line, "data: ")
}

// byChance matches what differs between two installations that are asked the same: ids, hashes, nonces and times.
var byChance = regexp.MustCompile(`[0-9a-f]{32,}|…[0-9a-f]{6}|name="once" value="\w+"|<time.*?</time>|"authorization_servers":\[.*?\]|\d{4}-\d\d-\d\dT[\d:.]+Z|"(created|created_at|completed_at|pollInterval(Ms)?)":\d+`)

// try returns the answer to a probe, without what is left to chance. Acme's ids stay in it.
func (v *visitor) try(route string, p probe, ids map[string]string) string {
	if isPage(route) && v.csrf == "" {
		v.do("POST /sign-in", "/sign-in", "key="+v.key)
		v.csrf = csrfField.FindStringSubmatch(v.do("GET /tools", "/tools", ""))[1]
	}
	tenant, _, _ := strings.Cut(v.key, "-")
	names, values := []string{"$OWN", v.in.own[strings.Replace(tenant, "vendor", "globex", 1)]}, []string{v.in.Server, ""}
	for name, id := range ids {
		names, values = append(names, name, id), append(values, id, name)
	}
	fill := strings.NewReplacer(names...)
	answer := v.do(route, fill.Replace(p.target), fill.Replace(p.body))
	if !strings.HasPrefix(route, "GET") {
		v.in.settle()
	}
	if strings.HasPrefix(route, "POST /sign-") {
		v.csrf = ""
	}
	return byChance.ReplaceAllString(strings.NewReplacer(values...).Replace(answer), "…")
}

// settle waits for the agents, so that no answer depends on how far they have come.
func (in *installation) settle() {
	for _, task := range testreplica.All(in.Replica, in.Tasks(in.Ctx, client.TaskFilter{Status: "running", Agent: "a"})) {
		in.Must(in.Task(in.Ctx, task.ID, client.Wait(longWait)))
	}
}
