package config

import (
	"net/url"
	"regexp"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/orchestration/internal/access"
)

var exactOrigin = regexp.MustCompile(`^https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:\d+)?$`)

func checkEndUsers(source *configfile.File, users access.EndUsers) {
	at := configfile.Path{"auth", "end_users"}
	for i, origin := range users.Origins {
		switch sent := originOf(origin); {
		case !exactOrigin.MatchString(sent):
			source.Faultf(at.To("origins").To(i), "%q is not an origin such as https://shop.example.com; list each one, in ASCII and with no *", origin)
		case sent != origin:
			source.Faultf(at.To("origins").To(i), "write it as a browser sends it: %s", sent)
		}
	}
	if limit := users.SubmissionsPerMinute; limit != nil && *limit < 1 {
		source.Faultf(at.To("submissions_per_minute"), "must be at least 1")
	}
}

// originOf returns the Origin header of a page at the address.
func originOf(address string) string {
	parsed, err := url.Parse(strings.ToLower(address))
	if err != nil {
		return ""
	}
	return parsed.Scheme + "://" + strings.TrimSuffix(parsed.Host, map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme])
}
