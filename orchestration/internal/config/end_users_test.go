package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/orchestration/internal/config"
)

func TestAnOriginIsWrittenAsABrowserSendsIt(t *testing.T) {
	for origin, fault := range map[string]string{
		"https://shop.example.com":      "",
		"http://127.0.0.1:3000":         "",
		"http://[::1]:8080":             "",
		"https://Shop.example.com/chat": "as a browser sends it: https://shop.example.com",
		"https://shop.example.com:443":  "as a browser sends it: https://shop.example.com",
		"https://*.example.com":         "is not an origin",
		"shop.example.com":              "is not an origin",
		"*":                             "is not an origin",
		"null":                          "is not an origin",
	} {
		_, err := config.Load(programs.WriteFile(t, "callyard.yaml", "auth: {end_users: {origins: ['"+origin+"']}}"))
		if fault == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, fault)
		}
	}
}
