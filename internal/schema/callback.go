package schema

import (
	"cmp"
	"errors"
	"time"

	"callyard.dev/callyard/contracts"
)

const (
	defaultCallbackExpiry = 24 * time.Hour
	defaultPollEvery      = 30 * time.Second
	minPollEvery          = 100 * time.Millisecond
)

// withDefaults returns a copy, since one entry of a file may give many tools their callback.
func withDefaults(given *contracts.Callback) *contracts.Callback {
	if given == nil {
		return nil
	}
	callback := *given
	if callback.Expires = cmp.Or(callback.Expires, contracts.ToMillis(defaultCallbackExpiry)); callback.Poll != nil {
		callback.Poll = new(*callback.Poll)
		callback.Poll.Every = cmp.Or(callback.Poll.Every, min(contracts.ToMillis(defaultPollEvery), max(callback.Expires/4, contracts.ToMillis(minPollEvery))))
	}
	return &callback
}

func checkCallback(callback *contracts.Callback) error {
	switch {
	case callback == nil:
	case callback.Expires < 0 || callback.Expires > contracts.ToMillis(maxDuration):
		return errors.New("callback: expires must be positive, and at most a year")
	case callback.Poll == nil:
	case !contracts.ValidToolName(callback.Poll.Call):
		return errors.New("callback: poll needs call, the name of a read tool")
	case callback.Poll.Succeeded == "":
		return errors.New("callback: poll needs succeeded, a condition over result that holds once the call has had its effect")
	case callback.Poll.Every < contracts.ToMillis(minPollEvery) || callback.Poll.Every >= callback.Expires:
		return errors.New("callback: a poll's every must be at least 100ms, and less than expires")
	}
	return nil
}
