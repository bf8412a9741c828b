package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/issuer"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

func TestASignInEndsDuringAnEdit(t *testing.T) {
	path, double := findBrowser(t), issuer.Start(t)
	signInEndsDuringAnEdit(newWorld(t, "", scripted.AsTold), path, func(string) string { return double.URL }, func(b *browser, name string) {
		double.SignsIn(issuer.Claims{"sub": "id-" + name, "preferred_username": name, "roles": []string{"admin"}})
		b.submit("#sso")
	})
}

func TestASignInEndsDuringAnEditAtKeycloak(t *testing.T) {
	folder := os.Getenv("CALLYARD_TEST_KEYCLOAK")
	if folder == "" {
		t.Skip("CALLYARD_TEST_KEYCLOAK does not name an unpacked Keycloak; see make test-keycloak")
	}
	path, w := findBrowser(t), newSerialWorld(t, 3*testTimeout, "", scripted.AsTold)
	signInEndsDuringAnEdit(w, path, func(console string) string { return w.keycloak(folder, console) }, func(b *browser, name string) {
		b.submit("#sso")
		b.fill("#username", name)
		b.fill("#password", name)
		b.submit("#kc-login")
	})
}

// keycloak starts one that keeps its data in memory, and looks for no cluster. It returns the issuer.
func (w *world) keycloak(folder, console string) string {
	address, realm := programs.FreeAddress(w.t), filepath.Join(folder, "data", "import", "callyard-test-realm.json")
	require.NoError(w.t, os.MkdirAll(filepath.Dir(realm), 0o700))
	require.NoError(w.t, os.WriteFile(realm, []byte(strings.ReplaceAll(fileText(w.t, "testdata/keycloak-realm.json"), "CONSOLE", console)), 0o600))
	w.t.Cleanup(func() { _ = os.Remove(realm) })
	server := w.spawn(filepath.Join(folder, "bin", "kc.sh"), "start-dev", "--db=dev-mem", "--cache=local", "--import-realm",
		"--http-host=127.0.0.1", "--http-port="+portOf(address))
	w.t.Cleanup(func() { server.Stop() }) // the script passes this signal on to Java, and could not pass on a kill
	w.logged(server, "Listening on")
	return "http://" + address + "/realms/callyard-test"
}

// atIssuer takes a tab from the console's sign-in page through the issuer.
func signInEndsDuringAnEdit(w *world, path string, startIssuer func(console string) string, atIssuer func(b *browser, name string)) {
	c := behindOneAddress(w, func(console string) string {
		return oneAgent + fmt.Sprintf(`auth:
  keys: [{name: test, key: secret, roles: [admin]}]
  oidc: {issuer: %q, audience: callyard, client_id: %s, client_secret: %s, name_claim: preferred_username}
`, startIssuer(console), issuer.ClientID, issuer.ClientSecret)
	})
	w.worker("refund")
	b := w.browser(path)
	command := func(in *browser, command cdp.Command[cdp.Empty, cdp.Empty]) {
		_, err := chromedp.Call(in.ctx, command, cdp.Empty{})
		require.NoError(w.t, err)
	}
	// This stands in for the passing of an hour.
	expire := func() { c.execute("UPDATE sessions SET expires_at = 1") }
	signInAgain := func(name string) {
		ctx, closeTab := chromedp.NewContext(b.ctx)
		tab := &browser{w, ctx}
		command(b, network.ClearBrowserCookies) // or the issuer would not ask who it is
		tab.do(chromedp.Navigate(b.eval(element("#signed-out a[target=_blank]") + ".href")))
		atIssuer(tab, name)
		tab.sees("main", "You are signed in")
		closeTab()
		command(b, page.BringToFront)
	}
	const editor, save = "textarea[name=source]", ".editor [value=save]"
	const draft = "name: greeting\ndescription: Asks the user how they would like to be greeted.\nsteps:\n  - {id: only, ask: {question: Hello}}\n"
	stored := func() []float64 { return c.numbers("SELECT count(*) FROM definitions WHERE name = 'greeting'") }

	b.open("/playbooks/~new")
	atIssuer(b, "dana")
	b.fill(editor, draft)
	expire()
	b.click(save)
	b.sees("#signed-out", "Your sign-in has ended")
	b.checkLayout("signed-out")

	signInAgain("eve")
	b.sees("#signed-out", "opened by dana, but eve is signed in now")
	b.click(save)
	b.sees("main", "eve is signed in here now")
	b.checkLayout("signed-in-as-another")
	assert.Equal(w.t, []float64{0}, stored())

	signInAgain("dana")
	b.sees("#signed-out", "You are signed in as dana")
	assert.Equal(w.t, draft, b.eval(element(editor)+".value"))
	b.submit(save)
	b.sees("main", "Version 1 is in force")
	assert.Contains(w.t, b.eval(element("main")+".textContent"), "dana")
	assert.Equal(w.t, []float64{1}, stored())

	// The inbox empties itself when it is signed out, but not over a draft. Here the next person chooses to go on with it.
	task := w.call("refund", `{"amount":20}`)
	request := w.request(task)
	b.open("/")
	b.fill(".card [name=comment]", "Checked with the customer")
	expire()
	b.sees("#signed-out", "Your sign-in has ended")
	signInAgain("eve")
	b.click("#signed-out button")
	b.sees(".account", "eve")
	b.click(".card button[value=approve]")
	w.outputOnceWoken(task)
	decided, err := w.Request(w.ctx, request.ID)
	require.NoError(w.t, err)
	assert.Equal(w.t, []string{"eve", "Checked with the customer"}, []string{decided.Votes[0].By, decided.Votes[0].Comment})
}
