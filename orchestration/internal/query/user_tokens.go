package query

import (
	"context"
	"errors"
	"math"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/record"
)

// UserTokens lists the end users' tokens that the principal may know of, newest first. With no user, it has everyone's.
func (s *Service) UserTokens(ctx context.Context, by access.Principal, user string, page Page) (api.List[api.MintedToken], error) {
	return s.record.MintedTokens(ctx, record.TokenFilter{User: user, Minters: by.OnlySubmitters(access.ListTokens)}, page)
}

// TokenToRevoke returns a token that the principal may revoke.
func (s *Service) TokenToRevoke(ctx context.Context, by access.Principal, id string) (api.MintedToken, error) {
	token, err := s.record.MintedToken(ctx, id)
	// The id is not repeated, since somebody may have given the token itself.
	if errors.Is(err, contracts.NotFound) || err == nil && !by.Reaches(access.RevokeTokens, token.MintedBy) {
		return api.MintedToken{}, contracts.Errorf(contracts.NotFound, "there is no such token; name it by its id, which begins with token_")
	}
	return token, err
}

// ExportUserTokens returns all that is kept of one end user's tokens.
func (s *Service) ExportUserTokens(ctx context.Context, user string) ([]api.MintedToken, error) {
	ctx, err := s.OneUser(ctx, user)
	if err != nil {
		return nil, err
	}
	list, err := s.record.MintedTokens(ctx, record.TokenFilter{User: user}, Page{Limit: math.MaxInt32 - 1})
	return list.Items, err
}
