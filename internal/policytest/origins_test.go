package policytest_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/policytest"
	"callyard.dev/callyard/internal/testbed/programs"
)

const mail = `
policies: [{%s}, {action: allow}]
cases:
  - tool: send
    args: {to: a, none: null, Copy: b, mail: {to: c, text: d}, lines: [{sku: 1, note: e}]}
    origin: {to: untrusted, Copy: model, mail.text: model, lines.sku: tool}
    expect: %s
`

func TestWhatARuleReadsOfOrigins(t *testing.T) {
	for _, condition := range []string{
		`origin.to == "untrusted"`,
		`origin.cc == "absent" && origin.none == "absent" && origin.other.to == "absent"`,
		`!has(origin.cc) && !("cc" in origin) && has(origin.to) && origin.?cc.orValue("") == ""`,
		`origin.copy == "model"`,
		`origin.mail == "model" && origin["mail.to"] == "user"`,
		`origin.mail.to == "user" && origin.lines.sku == "tool"`,
		`origin.exists(name, origin[name] == "untrusted") && size(origin) == 4`,
	} {
		report := run(t, programs.WriteFile(t, "cases.yaml", fmt.Sprintf(mail, "action: deny, when: '"+condition+"'", "{action: deny, rule: 0}")))
		require.NoError(t, report.Err(), report)
		assert.Empty(t, report.Cases[0].Calls[0].Verdict.Fault, condition)
	}
}

func TestGroundedNamesEachArgumentThatFails(t *testing.T) {
	for paths, expect := range map[string]string{
		"mail.to, lines, cc, none": "allow",
		"to, lines.sku, mail":      "{action: deny, rule: 0, reason: A value of mail and of to does not}",
		"copy":                     "deny",
	} {
		report := run(t, programs.WriteFile(t, "cases.yaml", fmt.Sprintf(mail, "grounded: ["+paths+"]", expect)))
		assert.NoError(t, report.Err(), report)
	}
}

func TestAMistakeInAnOriginIsRefused(t *testing.T) {
	for written, want := range map[string]string{"to: stranger": `and not "stranger"`, "too: model": `no value at "too"`} {
		_, err := policytest.Load(programs.WriteFile(t, "cases.yaml",
			"policies: [{grounded: [to]}]\ncases: [{tool: send, args: {to: a}, expect: deny, origin: {"+written+"}}]"))
		assert.ErrorContains(t, err, want)
	}
}
