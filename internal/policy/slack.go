package policy

import (
	"regexp"

	"callyard.dev/callyard/internal/configfile"
)

var slackChannelName = regexp.MustCompile(`^[\w-]{1,80}$`)

// CheckSlackChannel notes a name that no entry of slack.channels can have.
func CheckSlackChannel(source *configfile.File, at configfile.Path, name string) {
	if !slackChannelName.MatchString(name) {
		source.Faultf(at, "is a name in slack.channels, such as refunds: up to 80 letters, digits, - and _, with no #")
	}
}
