package secrets

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEverySpellingIsHidden(t *testing.T) {
	var s Set
	s.Add(`s3cret/"é" <`)
	s.Add("first line\nsecond line\n")
	for printed, want := range map[string]string{
		`is s3cret/"é" <`:                      `"is [secret]"`,
		`{"z":1,"k":"s3cret\/\"\u00e9\" <"}`:   `{"z":1,"k":"[secret]"}`,
		`?k=s3cret%2F%22%C3%A9%22+%3C`:         `"?k=[secret]"`,
		`/s3cret%2F%22%C3%A9%22%20%3C`:         `"/[secret]"`,
		`s3cret/&#34;é&#34; &lt;`:              `"[secret]"`,
		`czNjcmV0LyLDqSIgPA==`:                 `"[secret]=="`,
		`second line`:                          `"[secret]"`,
		`{"z":"\n","a":"s3cret, and no more"}`: `{"z":"\n","a":"s3cret, and no more"}`,
	} {
		assert.Equal(t, want, string(s.Value(printed)))
	}
}

func TestWhatCountsAsASecret(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("FOLDER", folder)
	t.Setenv("USER", "everyday-name")
	for _, place := range []string{"argument", "env", "header", "path"} {
		t.Setenv("IN_"+place, place+"-variable")
	}
	var s Set
	s.AddProgram([]string{folder, "--as=everyday-name", "--x=argument-variable"},
		map[string]string{"DSN": "db://env-variable@h", "KEY_ID": "by-name", "MODE": "verbose-mode", "AUTH_ENABLED": "true", "PIN_KEY": "123"})
	s.AddParameter("X-Tenant", "header-variable")
	s.AddParameter("Authorization", "Bot token")
	s.AddParameter("Cookie", "a=crumb; b=morsel")
	s.AddURL("https://ada:hunter2@h/path-variable?sig=signed&key={placeholder}&page=first")

	for _, secret := range []string{
		"argument-variable", "env-variable", "header-variable", "path-variable",
		"by-name", "token", "morsel", "hunter2", "YWRhOmh1bnRlcjI=", "signed",
	} {
		assert.Equal(t, marker, s.Hide(secret), secret)
	}
	plain := folder + " everyday-name verbose-mode true 123 ada {placeholder} first"
	assert.Equal(t, plain, s.Hide(plain))
}

func TestACopyKeepsItsAdditions(t *testing.T) {
	var shared Set
	shared.Add("common")
	own := shared
	own.Add("for one call")
	assert.Equal(t, "[secret] for one call", shared.Hide("common for one call"))
	assert.Equal(t, "[secret] [secret]", own.Hide("common for one call"))
}
