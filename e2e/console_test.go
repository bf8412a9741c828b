package e2e

import (
	"bufio"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/issuer"
)

// visitor uses the console as a browser without scripts does.
type visitor struct {
	w *world
	http.Client
	csrf string
}

type shown struct {
	*http.Response
	html string
}

func (w *world) visitor() *visitor {
	jar, _ := cookiejar.New(nil)
	return &visitor{w: w, Client: http.Client{Jar: jar}}
}

func (w *world) signedIn(key string) *visitor {
	w.t.Helper()
	v := w.visitor()
	require.Equal(w.t, http.StatusOK, v.post("/sign-in", "key", key).StatusCode)
	return v
}

var csrfField = regexp.MustCompile(`name="csrf" value="(\w+)"`)

func (v *visitor) read(response *http.Response, err error) shown {
	v.w.t.Helper()
	require.NoError(v.w.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(v.w.t, err)
	if match := csrfField.FindSubmatch(body); match != nil {
		v.csrf = string(match[1])
	}
	return shown{response, html.UnescapeString(string(body))}
}

func (v *visitor) get(path string) shown { return v.read(v.Get(v.w.API + path)) }

// post takes the names and values of fields in turn.
func (v *visitor) post(path string, fields ...string) shown {
	form := url.Values{"csrf": {v.csrf}}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return v.read(v.PostForm(v.w.API+path, form))
}

func (v *visitor) isSignedOut() bool { return v.get("/tools").Request.URL.Path == "/sign-in" }

func TestConsoleChecksRightsOnEveryRoute(t *testing.T) {
	w := startFinance(t, "    - {name: audrey, key: audrey, roles: [auditor]}\n")
	task := w.submitFor("ada", `refund {"amount":120,"iban":"DE02"}`)
	request := w.request(task)
	nobody, app, clerk, audrey := w.visitor(), w.signedIn("app"), w.signedIn("clerk"), w.signedIn("audrey")
	at, result := "/tasks/"+task, "/tasks/"+task+"/calls/"+request.Call+"/result"
	for route, want := range map[string][3]int{ // for another submitter, an approver without the role, and an auditor
		"GET /":                        {200, 200, 200},
		"GET /tools":                   {200, 200, 200},
		"GET /tasks":                   {200, 403, 200},
		"GET /tasks/new":               {200, 403, 403},
		"GET " + at:                    {404, 403, 200},
		"GET " + at + "/live":          {404, 403},
		"GET " + result:                {404, 403},
		"GET /requests/" + request.ID:  {404, 200, 200},
		"POST /requests/" + request.ID: {404, 403, 403},
		"POST /tasks":                  {403, 403, 403},
		"POST " + at + "/messages":     {404, 403, 403},
		"POST " + at + "/cancel":       {404, 403, 403},

		"POST " + at + "/reminders/r/cancel": {404, 403, 403},
		"GET /playbooks":                     {403, 403, 200},
		"GET /playbooks/p":                   {403, 403, 404},
		"GET /playbooks/~new":                {403, 403, 403},
		"POST /playbooks":                    {403, 403, 403},
		"POST /playbooks/p/restore":          {403, 403, 403},
	} {
		method, path, _ := strings.Cut(route, " ")
		visit := (*visitor).get
		if method == http.MethodPost {
			visit = func(v *visitor, path string) shown {
				return v.post(path, "decision", "approve", "agent", "other", "input", "Hi")
			}
			assert.Equal(t, http.StatusUnauthorized, visit(nobody, path).StatusCode, route)
		} else {
			assert.Equal(t, path, visit(nobody, path).Request.URL.Query().Get("next"), route)
		}
		for i, v := range []*visitor{app, clerk, audrey} {
			if want[i] != 0 {
				assert.Equal(t, want[i], visit(v, path).StatusCode, "%s, visitor %d", route, i)
			}
		}
	}
	assert.Empty(t, w.request(task).Votes)
	assert.NotContains(t, app.get("/?show=all&decided="+request.ID).html+app.get("/tasks").html, "DE02")
	assert.NotContains(t, clerk.get("/").html, "DE02")
	assert.Contains(t, clerk.get("/?show=all").html, `needs the role "finance", which clerk lacks`)
	assert.Equal(t, "application/problem+json", nobody.get("/v1/nothing").Header.Get("Content-Type"))
	assert.Equal(t, http.StatusUnauthorized, audrey.get("/v1/tasks").StatusCode, "the API takes no cookie")

	t.Log("a submitter's inbox has what is theirs to answer")
	own := w.must(w.as("app").Call(w.ctx, api.NewCall{Tool: "close"})).ID
	confirmation := w.request(own).ID
	assert.Contains(t, app.get("/").html, confirmation)
	assert.Contains(t, app.post("/requests/"+confirmation, "decision", "approve", "from", "inbox").html, "Nothing waits for you")

	t.Log("bad input changes nothing")
	cfo := w.signedIn("cfo")
	for _, fields := range [][]string{
		{"decision", ""}, {"decision", "retry"}, {"decision", "edit"}, {"decision", "edit", "arguments", "null"},
		{"decision", "edit", "arguments", "{"}, {"decision", "approve", "comment", "\xff"},
		{"decision", "approve", "comment", strings.Repeat("x", 5000)},
	} {
		assert.Equal(t, http.StatusUnprocessableEntity, cfo.post("/requests/"+request.ID, fields...).StatusCode, "%.40q", fields)
	}
	for _, large := range []string{strings.Repeat("x", 1<<20), strings.Repeat("{", 1<<20)} {
		assert.Equal(t, http.StatusRequestEntityTooLarge, app.post("/tasks", "agent", "a", "input", large).StatusCode)
	}

	t.Log("a form needs its own sign-in's token, and this origin")
	assert.Equal(t, http.StatusForbidden, cfo.post("/requests/"+request.ID, "decision", "approve", "csrf", clerk.csrf).StatusCode)
	assert.Equal(t, http.StatusForbidden, cfo.post("/requests/"+request.ID, "decision", "approve", "csrf", "").StatusCode)
	for _, path := range []string{"/requests/" + request.ID, "/sign-in"} {
		foreign, _ := http.NewRequest(http.MethodPost, w.API+path, strings.NewReader("key=cfo&decision=approve&csrf="+cfo.csrf))
		foreign.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Sec-Fetch-Site": {"cross-site"}}
		assert.Equal(t, http.StatusForbidden, cfo.read(cfo.Do(foreign)).StatusCode, path)
	}
	assert.Empty(t, w.request(task).Votes)

	t.Log("a form that is sent twice starts one task")
	start := func() string { return app.post("/tasks", "agent", "a", "input", "Hi", "once", "1").Request.URL.Path }
	assert.Equal(t, start(), start())

	t.Log("an erased task keeps who decided")
	cfo.post("/requests/"+request.ID, "decision", "reject", "comment", "Not to DE02.")
	w.output(task)
	erase, _ := http.NewRequest(http.MethodDelete, w.API+"/v1"+at, nil)
	erase.Header.Set("Authorization", "Bearer root")
	require.Less(t, nobody.read(nobody.Do(erase)).StatusCode, 300)
	for _, path := range []string{at, "/requests/" + request.ID} {
		page := audrey.get(path).html
		assert.Contains(t, page, "Rejected by cfo")
		assert.NotContains(t, page, "DE02")
	}
}

func TestConsoleSignIn(t *testing.T) {
	idp := issuer.Start(t)
	file := func(keys, roles string) string {
		return oneAgent + "auth:\n  keys: [{name: root, key: root, roles: [admin]}" + keys + "]\n  oidc: {issuer: '" + idp.URL +
			"', audience: callyard, client_id: console, client_secret: console-secret, roles: {treasury: [" + roles + "]}}\n"
	}
	w := start(t, file(", {name: temp, key: temp-key, roles: [admin]}", "approver"), obedient)
	w.Key = "root"

	assert.Equal(t, http.StatusForbidden, w.visitor().post("/sign-in", "key", "wrong").StatusCode)
	for _, next := range []string{"//other.invalid", `/\other.invalid`, "https://other.invalid", "/\t/other.invalid"} {
		v := w.visitor()
		v.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		answer := v.post("/sign-in", "key", "temp-key", "next", next)
		assert.Equal(t, "/", answer.Header.Get("Location"))
		assert.True(t, answer.Cookies()[0].HttpOnly)
		assert.NotContains(t, answer.Cookies()[0].Value, "temp-key")
	}

	dana := w.visitor()
	assert.Contains(t, dana.get("/sign-in/oidc").html, "access_denied")
	assert.Equal(t, http.StatusForbidden, dana.get("/sign-in/callback?code=1&state=2").StatusCode)
	for _, wrong := range []issuer.Claims{{"nonce": "another"}, {"aud": "another"}} {
		idp.SignsIn(wrong)
		dana.get("/sign-in/oidc")
		assert.True(t, dana.isSignedOut(), wrong)
	}
	idp.SignsIn(issuer.Claims{"roles": "treasury"})
	assert.Equal(t, "/tools", dana.get("/sign-in/oidc?next=/tools").Request.URL.Path)
	assert.Contains(t, dana.get("/tasks").html, "dana has no role that may read tasks")
	assert.NotEmpty(t, all(w, w.as(idp.Token(issuer.Claims{"roles": "treasury"})).Agents(w.ctx)), "the API takes the issuer's tokens")

	t.Log("signing out ends a copy of the cookie, and its streams")
	leaver, copied := w.signedIn("root"), w.visitor()
	address, _ := url.Parse(w.API)
	copied.Jar.SetCookies(address, leaver.Jar.Cookies(address))
	live, _ := http.NewRequestWithContext(w.ctx, http.MethodGet, w.API+"/tasks/"+w.submit("Hi")+"/live", nil)
	stream, err := copied.Do(live)
	require.NoError(t, err)
	first, _ := bufio.NewReader(stream.Body).ReadString('\n')
	assert.Contains(t, []string{"event: changed\n", ": still here\n"}, first)
	leaver.post("/sign-out")
	copied.read(stream, nil)
	assert.True(t, copied.isSignedOut())

	t.Log("another process honours a sign-in, for as long as its key or its OIDC settings stand")
	root, temp := w.signedIn("root"), w.signedIn("temp-key")
	restartWith := func(rest string) {
		w.Stop()
		w.configure("models: {default: {base_url: MODEL, model: scripted}}\n" + rest)
		w.boot()
	}
	restartWith(file("", "approver"))
	assert.Equal(t, []bool{false, true, false}, []bool{root.isSignedOut(), temp.isSignedOut(), dana.isSignedOut()})
	restartWith(file("", "auditor"))
	assert.True(t, dana.isSignedOut())

	t.Log("behind TLS the cookie says so")
	restartWith("public_url: https://callyard.example.com\n" + file("", "auditor"))
	root.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	assert.Regexp(t, "^__Host-.*; Secure", root.post("/sign-in", "key", "root").Header.Get("Set-Cookie"))
}
