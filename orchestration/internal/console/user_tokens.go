package console

import (
	"net/url"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/query"
)

type tokenRow struct {
	api.MintedToken
	MayRevoke bool
}

func (c *console) tokenList(r *pageRequest) error {
	list, err := c.Query.UserTokens(r.Context(), r.viewer.Principal, r.query("user"), query.Page{Cursor: r.query("cursor"), Limit: pageSize})
	if err != nil {
		return err
	}
	rows := make([]tokenRow, len(list.Items))
	for i, token := range list.Items {
		rows[i] = tokenRow{token, token.Status == api.KeyActive && r.viewer.Reaches(access.RevokeTokens, token.MintedBy)}
	}
	return r.render("tokens", "User tokens", struct {
		Tokens             []tokenRow
		User, Tenant, Next string
		Revokes            bool
	}{rows, r.query("user"), r.namedTenant(), r.withQuery("cursor", list.Next), r.viewer.Needs(access.RevokeTokens) == nil})
}

func (c *console) revokeTokenPage(r *pageRequest) error {
	token, err := c.Query.TokenToRevoke(r.Context(), r.viewer.Principal, r.PathValue("id"))
	if err != nil {
		return err
	}
	return r.render("tokenrevoke", "Revoke a token", token)
}

func (c *console) revokeToken(r *pageRequest) error {
	token, err := c.Tasks.RevokeUserToken(r.Context(), r.viewer.Principal, r.PathValue("id"))
	if err != nil {
		return err
	}
	return r.redirect(addressWith("/controls/tokens", url.Values{"user": {token.User}}))
}
