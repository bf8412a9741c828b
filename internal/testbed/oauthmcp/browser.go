package oauthmcp

import (
	"io"
	"net/http"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

var consentURL = regexp.MustCompile(`http\S+code_challenge\S+`)

type terminal func(printed []byte)

func (t terminal) Write(printed []byte) (int, error) {
	t(printed)
	return len(printed), nil
}

// OnConsentURL is a terminal whose reader acts, in the background, on each consent URL that is printed.
func OnConsentURL(t testing.TB, act func(address string)) io.Writer {
	var acting sync.WaitGroup
	t.Cleanup(acting.Wait)
	return terminal(func(printed []byte) {
		if address := string(consentURL.Find(printed)); address != "" {
			acting.Go(func() { act(address) })
		}
	})
}

// Browser is a terminal whose reader opens each consent URL, and follows its redirects.
func Browser(t testing.TB) io.Writer {
	return OnConsentURL(t, func(address string) {
		response, err := http.Get(address)
		if assert.NoError(t, err) {
			assert.Equal(t, http.StatusOK, response.StatusCode)
			_ = response.Body.Close()
		}
	})
}
