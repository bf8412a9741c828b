package configfile

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func excerptsOf(t *testing.T, source string) Excerpts {
	f, err := Decode("", source, new(json.RawMessage), Verbatim)
	require.NoError(t, err)
	return f.Excerpts()
}

func TestAnExcerptHasItsOwnLinesAndComments(t *testing.T) {
	e := excerptsOf(t, `auth: {key: hidden}
agents:
  # The first.
  a: &base
    text: |
      Serve ${SHOP}.

      # no comment
    # about a

  # The second.
  b: {
    n: 1,  # one
  }
  c:
    <<: *base
    price: $${5}
# auth:
#   key: hidden
policies:
- a: 1

# Then this.
- a: 2
# All that we have.
playbooks:
  # Its purpose.
  - name: p
    steps:
      - id: s  # only
  -
    name: q
`)
	assert.Equal(t, "agents:\n  # The first.\n  a: &base\n    text: |\n      Serve ${SHOP}.\n\n      # no comment\n    # about a\n", e.Entry("agents", "a"))
	assert.Equal(t, "agents:\n  # The second.\n  b: {\n    n: 1,  # one\n  }\n", e.Entry("agents", "b"))
	assert.Equal(t, "agents:\n  c:\n    price: \"$${5}\"\n    text: |\n      Serve ${SHOP}.\n\n      # no comment\n", e.Entry("agents", "c"))
	assert.Equal(t, "policies:\n- a: 1\n\n# Then this.\n- a: 2\n", e.Top("policies"))
	assert.Contains(t, e.Top("playbooks"), "# All that we have.\nplaybooks:")
	assert.Equal(t, "# Its purpose.\nname: p\nsteps:\n  - id: s  # only\n", e.Item("playbooks", 0))
	assert.Equal(t, "\nname: q\n", e.Item("playbooks", 1))
}

func TestAnExcerptHasNothingOfItsNeighbours(t *testing.T) {
	e := excerptsOf(t, `{"auth": {"key": "hidden"}, "agents": {"a": {"text": "${A}"}, "b": {}}, "playbooks": [{"name": "p"}]}`)
	assert.Equal(t, "agents:\n  a:\n    text: \"${A}\"\n", e.Entry("agents", "a"))
	assert.Equal(t, "name: p\n", e.Item("playbooks", 0))
	assert.Equal(t, "a: 1  # \\u202e", excerptsOf(t, "a: 1  # \u202e").Whole())
}

func TestAnExcerptHasNothingOfASectionThatIsOutOfUse(t *testing.T) {
	const disabled = "\n# auth:\n  # keys:\n    # - name: ada\n      # key: hidden\n"
	const agents, policies = "agents:\n  a:\n# Within.\n    n: 1\n    # About n.\n", "policies:\n  - a: 1\n"
	e := excerptsOf(t, agents+disabled+policies+disabled+"playbooks:\n  - name: p\n"+disabled)
	assert.Equal(t, agents, e.Entry("agents", "a"))
	assert.Equal(t, policies, e.Top("policies"))
	assert.Equal(t, "name: p\n", e.Item("playbooks", 0))
}

func TestFilledFindsWhatItCanBeSureOf(t *testing.T) {
	assert.Equal(t, map[string]string{"SHOP": "Acme (EU)", "N": "20", "SET": "y"}, Filled(
		`{a: "At ${SHOP}, $${X}.", b: ["${N}"], c: "${P} ${Q}", d: "${UNSET:-x}", e: "${SET:-x}"}`,
		json.RawMessage(`{"a":"At Acme (EU), ${X}.","b":[20],"c":"1 2 3","d":"x","e":"y"}`)))
}
