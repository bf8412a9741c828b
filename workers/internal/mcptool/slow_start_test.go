package mcptool

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/mcpservers"
)

// The Python server reads the newer handshake late, and then refuses the older one that follows.
func TestAServerThatAsksAndStartsSlowlyKeepsTheNewestRevision(t *testing.T) {
	t.Parallel()
	command, env := mcpservers.Command(t, "python", "stdio")
	c := Config{Questions: new(true)}
	slowAtFirst := fmt.Sprintf(`mkdir "$0/started" 2>/dev/null && sleep %.0f; exec "$@"`, discoverFor.Seconds())
	c.Command, c.Env = append([]string{"sh", "-c", slowAtFirst, t.TempDir()}, command...), env
	c, err := c.Resolve(t.TempDir())
	require.NoError(t, err)
	assert.Equal(t, "2026-07-28", start(t, c).server.dialect.Load().protocol)
}
