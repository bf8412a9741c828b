package access

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts"
	mock "callyard.dev/callyard/internal/testbed/issuer"
)

// office is one address, at a time that the test moves.
type office struct {
	*failures
	source netip.Prefix
	now    time.Time
}

func newOffice() *office {
	return &office{&failures{}, netip.MustParsePrefix("192.0.2.1/32"), time.Now()}
}

// send takes every key for right that begins with that word.
func (o *office) send(key string) time.Duration {
	try := attempt{o.source, sha256.Sum256([]byte(key)), len(key) < longKey}
	if wait := o.before(try, o.now); wait > 0 {
		return wait
	}
	return o.after(try, strings.HasPrefix(key, "right"), o.now)
}

func (o *office) guess(n int) (answered int) {
	for i := range n {
		if o.send(fmt.Sprint(o.now.Unix(), i)) == 0 {
			answered++
		}
	}
	return answered
}

func TestARepeatedWrongKeyLimitsOnlyItself(t *testing.T) {
	o := newOffice()
	for i := range 5000 {
		assert.Equal(t, i >= repeatBurst, o.send("stale") > 0)
	}
	assert.Zero(t, o.send("right"))
}

func TestGuessingIsSlowed(t *testing.T) {
	o := newOffice()
	assert.Zero(t, o.send("right, and known"))
	assert.Equal(t, failureBurst, o.guess(100))
	assert.Equal(t, failureEvery, o.send("wrong"))
	assert.Equal(t, failureEvery, o.send("right, but new here"), "a right guess gets the same answer")
	assert.Zero(t, o.send("right, and known"))

	elsewhere := office{o.failures, netip.MustParsePrefix("192.0.2.2/32"), o.now}
	assert.Zero(t, elsewhere.send("right, but new here"))
	assert.NotZero(t, o.send("right, but new here"), "what is known elsewhere is not known here")

	o.now = o.now.Add(time.Minute)
	assert.Equal(t, 10, o.guess(2*floodBurst), "a success has bought no guess")
	assert.NotZero(t, o.send("right, and known"), "or it could be guessed at full speed")
	o.now = o.now.Add(o.send("right, but new here"))
	assert.Zero(t, o.send("right, but new here"))
}

// Behind a proxy that is not named, all callers have the guesser's address, and a replica that has just started knows none of them.
func TestAGuesserKeepsOutNoLongKey(t *testing.T) {
	o, padding := newOffice(), strings.Repeat("x", longKey)
	o.guess(2 * floodBurst)
	assert.Zero(t, o.send("right"+padding))
	assert.Equal(t, failureEvery, o.send("wrong"+padding))
}

func TestGuessesThatAreSentTogetherAreLimitedToo(t *testing.T) {
	o := newOffice()
	right := attempt{source: o.source, short: true}
	assert.Zero(t, o.before(right, o.now))
	o.guess(failureBurst)
	assert.NotZero(t, o.after(right, true, o.now))
}

func TestMemoryIsBounded(t *testing.T) {
	var r recent[int, bool]
	for i := range 5 * remembered {
		r.put(i, true)
		r.get(0)
	}
	assert.LessOrEqual(t, len(r.newer)+len(r.older), 2*remembered)
	assert.Equal(t, []bool{true, false}, []bool{r.get(0), r.get(1)})
}

func TestOnlyTrustedProxiesAreBelieved(t *testing.T) {
	proxies := NewAuthenticator(Config{TrustedProxies: []string{"10.0.0.0/8", "::1"}}, nil).proxies
	for _, c := range [][3]string{
		{"192.0.2.1:9", "198.51.100.1", "192.0.2.1/32"},
		{"[::ffff:192.0.2.1]:9", "", "192.0.2.1/32"},
		{"[2001:db8:1:2ff::5%eth0]:9", "", "2001:db8:1:200::/56"},
		{"10.0.0.1:9", "", "10.0.0.1/32"},
		{"10.0.0.1:9", "198.51.100.1, 192.0.2.1:443, 10.0.0.2", "192.0.2.1/32"},
		{"10.0.0.1:9", "192.0.2.1, unknown", "10.0.0.1/32"},
		{"[::1]:9", "198.51.100.1\n192.0.2.1", "192.0.2.1/32"},
	} {
		request := &http.Request{RemoteAddr: c[0], Header: http.Header{"X-Forwarded-For": strings.Split(c[1], "\n")}}
		assert.Equal(t, c[2], sourceOf(request, proxies).String(), c)
	}
}

func TestWhatIsNoFailure(t *testing.T) {
	idp, down := mock.Start(t), mock.Start(t)
	down.Break("/.well-known/openid-configuration")
	auth, cutOff := believing(idp, OIDC{}), believing(down, OIDC{})
	answer := func(a *Authenticator, credential string) error {
		_, err := a.Identify(t.Context(), credential)
		return err
	}
	for i := range failureBurst + 1 {
		assert.ErrorIs(t, answer(cutOff, fmt.Sprint("a.b.", i)), contracts.Unavailable)
		_ = answer(auth, idp.Token(claims{"aud": fmt.Sprint(i)}))
	}
	assert.NoError(t, answer(cutOff, "a.b.c"))
	assert.ErrorIs(t, answer(auth, "a.b.c"), contracts.Overloaded)
	assert.ErrorIs(t, answer(auth, ""), contracts.Unauthenticated)
	assert.ErrorIs(t, answer(auth, idp.Token(claims{"exp": 1})), contracts.Unauthenticated)
	assert.NoError(t, answer(auth, idp.Token(nil)))
}
