package connection

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/oauth2"
)

// Otherwise one user's malformed code could have a registered client dropped, and with it everybody's tokens.
func TestAClientIsUnknownOnlyIfBothStylesSaySo(t *testing.T) {
	for inHeader, unknown := range map[string]bool{"invalid_client": true, "invalid_request": false} {
		err := provider{Config: oauth2.Config{ClientSecret: "secret"}}.inEitherStyle(func(style oauth2.AuthStyle) error {
			code := map[oauth2.AuthStyle]string{oauth2.AuthStyleInHeader: inHeader, oauth2.AuthStyleInParams: "invalid_client"}[style]
			return &oauth2.RetrieveError{Response: &http.Response{StatusCode: http.StatusBadRequest}, ErrorCode: code}
		})
		var failed *fault
		if assert.ErrorAs(t, err, &failed) {
			assert.Equal(t, unknown, failed.unknownClient, inHeader)
		}
	}
}
