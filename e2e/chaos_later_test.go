package e2e

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"time"
)

// wireOf has a second agent make a call that finishes later.
func wireOf(user int) string { return asking("clerk", fmt.Sprintf(`wire {"user":%d}`, user)) }

// acceptWire plays a provider, which reports each outcome twice. It may do so before it has answered, and one wire in five fails.
func (c *chaos) acceptWire(w http.ResponseWriter, r *http.Request) {
	arguments, _ := io.ReadAll(r.Body)
	luck, url := crc32.ChecksumIEEE(arguments), r.Header.Get("Callyard-Callback")
	e, done := c.ledger.of(r.Header.Get("Idempotency-Key"))
	e.tool, e.arguments = "wire", string(arguments)
	e.arrivals++
	outcome := `{"error":"Bounced."}`
	if !e.sealed && luck%5 != 0 {
		e.effects++
		outcome = fmt.Sprintf(`{"result":%s}`, arguments)
	}
	done()
	c.providers.Go(func() {
		for range 2 {
			<-time.After(time.Duration(luck%1500) * time.Millisecond)
			c.report(url, outcome)
		}
	})
	<-time.After(time.Duration(luck%400) * time.Millisecond)
	w.WriteHeader(http.StatusAccepted)
}

// report tries until the outcome is taken.
func (c *chaos) report(url, outcome string) {
	for ; c.ctx.Err() == nil; <-time.After(250 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(c.ctx, 5*time.Second)
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewBufferString(outcome))
		response, err := http.DefaultClient.Do(request)
		cancel()
		if err != nil {
			continue
		}
		_ = response.Body.Close()
		if response.StatusCode < http.StatusInternalServerError {
			if response.StatusCode != http.StatusOK {
				c.t.Errorf("the outcome %s has got %s", outcome, response.Status)
			}
			return
		}
	}
}
