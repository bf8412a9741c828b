package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCutsFallBetweenCharacters(t *testing.T) {
	assert.Equal(t, "a", Head("a靴b", 3))
	assert.Equal(t, "a靴…", Clip("a靴b", 4))
	assert.Equal(t, "a靴b", Clip("a靴b", 5))
}

func TestControlCharactersAreSpeltOut(t *testing.T) {
	assert.Equal(t, `\u001b[2J\u000a\u202e👟`, Line("\x1b[2J\n\u202e👟"))
	assert.Equal(t, "a\n\\u000d\\u009b", Block("a\n\r\u009b"))
}
