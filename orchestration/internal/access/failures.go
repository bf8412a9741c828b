package access

import (
	"crypto/sha256"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A source may fail with failureBurst different credentials, and then with one every failureEvery.
	failureBurst, failureEvery = 20, 6 * time.Second
	// repeatBurst is for one credential. It is larger, since a repeat teaches nothing, and a 401 tells its sender more than a 429.
	repeatBurst = 80
	// While a source is limited, it can still guess at the short keys that are known there. Past this many tries, they are refused too.
	floodBurst, floodEvery = 1000, time.Second
	// longKey is the length from which a key is taken to be beyond guessing. Every stored key has it.
	longKey = 32
)

// attempt is one credential from one source.
type attempt struct {
	source netip.Prefix
	digest [sha256.Size]byte
	short  bool
}

// failures slows guessing, and spares those who share an address with the guesser. It is told the time.
//
// Only a credential that is new to a source counts as a guess, so a client that repeats a wrong key limits nobody but
// itself. A limited source gets the same answer for right and wrong, except for a key that is long, or has worked from there before.
type failures struct {
	mu      sync.Mutex
	sources recent[netip.Prefix, *source]
	wrong   recent[attempt, *rate.Limiter]
	known   recent[attempt, bool]
}

type source struct {
	guesses, flood *rate.Limiter
	logged         time.Time
}

// before returns how long to wait, if the credential may not be looked at now.
func (f *failures) before(try attempt, now time.Time) time.Duration {
	if !try.short {
		return 0
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.wait(try, now)
}

func (f *failures) wait(try attempt, now time.Time) time.Duration {
	from := f.sources.get(try.source)
	if from == nil || from.guesses.TokensAt(now) >= 1 || f.known.get(try) && from.flood.TokensAt(now) >= 1 {
		return 0
	}
	if try.short && f.wrong.get(try) == nil {
		from.flood.AllowN(now, 1)
	}
	return untilNext(from.guesses, now)
}

// after notes whether the credential was right, and returns how long to wait if that may not be told.
// It asks again, or guesses that are sent together would all be answered.
func (f *failures) after(try attempt, right bool, now time.Time) time.Duration {
	if right && !try.short {
		return 0
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if wait := f.wait(try, now); wait > 0 {
		return wait
	}
	if right || f.known.get(try) {
		f.known.put(try, right)
	}
	if right {
		return 0
	}
	repeats := f.wrong.get(try)
	if repeats == nil {
		repeats = rate.NewLimiter(rate.Every(failureEvery), repeatBurst)
		f.wrong.put(try, repeats)
		f.sourceOf(try).guesses.AllowN(now, 1)
	}
	if !repeats.AllowN(now, 1) {
		return untilNext(repeats, now)
	}
	return 0
}

func (f *failures) sourceOf(try attempt) *source {
	from := f.sources.get(try.source)
	if from == nil {
		from = &source{guesses: rate.NewLimiter(rate.Every(failureEvery), failureBurst), flood: rate.NewLimiter(rate.Every(floodEvery), floodBurst)}
		f.sources.put(try.source, from)
	}
	return from
}

// dueInLog is true once a minute for each source.
func (f *failures) dueInLog(try attempt, now time.Time) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	from := f.sourceOf(try)
	due := now.Sub(from.logged) >= time.Minute
	if due {
		from.logged = now
	}
	return due
}

// untilNext rounds up to whole seconds, as Retry-After has them.
func untilNext(l *rate.Limiter, now time.Time) time.Duration {
	return time.Duration((1-l.TokensAt(now))*float64(failureEvery)-float64(time.Millisecond)).Truncate(time.Second) + time.Second
}

// remembered is how many entries a [recent] keeps at least. It never has more than twice that.
const remembered = 20_000

// recent is a map that forgets what has not been used for longest.
type recent[K comparable, V any] struct{ newer, older map[K]V }

func (r *recent[K, V]) get(key K) V {
	value, found := r.newer[key]
	if !found {
		if value, found = r.older[key]; found {
			r.put(key, value)
		}
	}
	return value
}

func (r *recent[K, V]) put(key K, value V) {
	if r.newer == nil || len(r.newer) >= remembered {
		r.newer, r.older = map[K]V{}, r.newer
	}
	r.newer[key] = value
}
