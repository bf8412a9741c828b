// Package callbackurl makes the URL that ends an accepted call, and keeps it out of what tools say.
package callbackurl

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"regexp"

	"callyard.dev/callyard/contracts"
)

// prefix lets a secret be found wherever a service echoes it, even in another task's call.
const prefix = "cycb_"

// Secret is derived from the task's random salt, so it is stored nowhere, and erasure voids it.
// retry tells apart the times that a person has had the call run.
func Secret(salt, call string, retry int) string {
	mac := hmac.New(sha256.New, []byte(salt))
	fmt.Fprintf(mac, "callback %s %d", call, retry)
	return fmt.Sprintf("%s%x", prefix, mac.Sum(nil)[:20])
}

// Make returns the URL under an orchestrator's address.
func Make(base, call, secret string) string { return base + "/v1/callbacks/" + call + "/" + secret }

var secrets = regexp.MustCompile(prefix + `[0-9a-f]{40}`)

// Hide replaces the secret of any callback URL. No encoding of a URL or of JSON changes its characters.
func Hide[Text ~string | ~[]byte](text Text) Text {
	if !bytes.Contains([]byte(text), []byte(prefix)) {
		return text
	}
	return Text(secrets.ReplaceAllLiteral([]byte(text), []byte("[secret]")))
}

// HideInReport is [Hide] for all that a worker says of an attempt.
func HideInReport(finish contracts.Finish) contracts.Finish {
	finish.Result, finish.Detail = Hide(finish.Result), Hide(finish.Detail)
	if finish.Error != nil {
		finish.Error = &contracts.Error{Code: finish.Error.Code, Message: Hide(finish.Error.Message)}
	}
	return finish
}
