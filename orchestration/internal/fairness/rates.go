package fairness

import (
	"maps"
	"time"

	"golang.org/x/time/rate"
)

// rates has a bucket for each tenant that has submitted lately. It holds a minute's submissions, and fills evenly.
type rates struct {
	buckets map[string]*rate.Limiter
	tidied  time.Time
}

// wait says how long it is until the tenant may submit again.
func (r *rates) wait(tenant string, now time.Time) time.Duration {
	bucket := r.buckets[tenant]
	if bucket == nil {
		return 0
	}
	lacking := max(1-bucket.TokensAt(now), 0)
	return time.Duration(lacking / float64(bucket.Limit()) * float64(time.Second))
}

func (r *rates) count(tenant string, perMinute int, now time.Time) {
	if now.Sub(r.tidied) > time.Minute {
		maps.DeleteFunc(r.buckets, func(_ string, bucket *rate.Limiter) bool { return bucket.TokensAt(now) >= float64(bucket.Burst()) })
		r.tidied = now
	}
	if r.buckets[tenant] == nil {
		r.buckets[tenant] = rate.NewLimiter(rate.Limit(perMinute)/60, perMinute)
	}
	r.buckets[tenant].ReserveN(now, 1)
}
