package config

import (
	"context"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/references"
	"callyard.dev/callyard/orchestration/internal/record"
)

// storedVoters are the names and roles of the stored keys that work, so that a role which only those have is not taken for nobody's.
func (a Applier) storedVoters(ctx context.Context) (voters []references.Key) {
	const most = 10_000
	stored, _ := a.Record.Keys(ctx, record.Page{Limit: most}) // at worst there is a warning too many
	for _, key := range stored.Items {
		if key.Status == api.KeyActive && !a.File.Auth.Open() {
			voters = append(voters, references.Key{Name: key.Name, Roles: key.Roles})
		}
	}
	return voters
}
