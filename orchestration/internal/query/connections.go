package query

import (
	"context"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/record"
)

// ExportConnections returns all that is stored of an end user's connections, but for the tokens.
func (s *Service) ExportConnections(ctx context.Context, user string) ([]api.Connection, error) {
	const everyOne = 1 << 20 // a user has at most one for each name that the file has ever had
	ctx, err := s.OneUser(ctx, user)
	if err != nil {
		return nil, err
	}
	list, err := s.record.Connections(ctx, record.Account{User: user}, Page{Limit: everyOne})
	return list.Items, err
}
