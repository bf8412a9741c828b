package tenancy_test

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/testbed/postgres"
	"callyard.dev/callyard/orchestration/internal/record"
)

// The same requests go to two installations, of which only one has anything of acme's. If another tenant gets the same
// answers from both, whatever its role, then it has learnt nothing of acme, not even that an id exists.
func TestNoRouteShowsOrChangesAnotherTenant(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		walk(t, func() string { return "sqlite:" + filepath.Join(t.TempDir(), "callyard.db") })
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		server := postgres.URL(postgres.Start(t).Address)
		admin, err := sql.Open("pgx", server)
		require.NoError(t, err)
		defer admin.Close()
		walk(t, func() string {
			name := record.NewID("db")
			_, err := admin.ExecContext(t.Context(), "CREATE DATABASE "+name)
			require.NoError(t, err)
			return strings.Replace(server, "/postgres?", "/"+name+"?", 1)
		})
	})
}

func walk(t *testing.T, newDatabase func() string) {
	with, without := install(t, newDatabase()), install(t, newDatabase())
	ids := with.fillForAcme()
	before := with.rowsOfOthersThan("globex")
	for _, route := range routesInOrder() {
		for _, key := range strangers() {
			for _, p := range probes[route] {
				if key == "vendor" && isPage(route) {
					continue // the console takes no header, and shows them every tenant
				}
				answer := with.as(key).try(route, p, ids)
				assert.Equal(t, without.as(key).try(route, p, ids), answer, "%s tries %s %v", key, route, p)
				assert.NotRegexp(t, "^50", answer, "%s tries %s %v", key, route, p)
				if !strings.Contains(p.target+p.body, "acme") { // both files name it
					assert.NotContains(t, answer, "acme", "%s tries %s %v", key, route, p)
				}
			}
		}
	}
	assert.Equal(t, before, with.rowsOfOthersThan("globex"), "globex has changed what is acme's, or is shared")

	// A probe that is refused for its form would prove nothing. So acme itself must be able to tell its ids from unknown ones.
	for _, route := range routesInOrder() {
		for _, p := range probes[route] {
			if namesAnID := strings.Contains(p.target+p.body, "$"); namesAnID && !p.unseen {
				assert.NotEqual(t, without.as("acme-admin").try(route, p, ids), with.as("acme-admin").try(route, p, ids), "%s %v", route, p)
			}
		}
	}
}

// routesInOrder has those that read come first, and those that remove last.
func routesInOrder() []string {
	rank := func(route string) int { return strings.IndexByte("GPD", route[0]) }
	return slices.SortedFunc(maps.Keys(probes), func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
}

// routes lists all that are served, whether /openapi.json describes them or not.
func (in *installation) routes() []string {
	var spec struct{ Paths map[string]map[string]any }
	_, described := in.Do("GET /openapi.json", "")
	require.NoError(in.T, json.Unmarshal([]byte(described), &spec))
	routes := slices.Clone(in.Patterns)
	for path, methods := range spec.Paths {
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+path)
		}
	}
	return routes
}

func TestTheWalkKnowsEveryRoute(t *testing.T) {
	t.Parallel()
	in := install(t, "sqlite:"+filepath.Join(t.TempDir(), "callyard.db"))
	routes := in.routes()
	for _, route := range routes {
		assert.NotEmpty(t, probes[route], "give %s its probes in probes_test.go", route)
	}
	for route := range probes {
		assert.True(t, slices.Contains(routes, route), "there is no route %s", route)
	}

	var hello struct {
		Result struct{ Capabilities map[string]any }
	}
	root := in.as("root")
	require.NoError(t, json.Unmarshal([]byte(jsonIn(root.do("POST /mcp", "/mcp", initialize))), &hello))
	assert.ElementsMatch(t, probedCapabilities, slices.Collect(maps.Keys(hello.Result.Capabilities)))
	ownTools := regexp.MustCompile(`"name":"(callyard_\w+)"`)
	var listed []string
	for _, match := range ownTools.FindAllStringSubmatch(root.do("POST /mcp", "/mcp", rpc("tools/list", "{}")), -1) {
		listed = append(listed, match[1])
	}
	assert.ElementsMatch(t, probedOwnTools, listed)
}
