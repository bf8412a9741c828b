package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/httpkit"
	"callyard.dev/callyard/orchestration/internal/query"
)

// expiryLayout is that of an input of the type datetime-local.
const expiryLayout = "2006-01-02T15:04"

type keyView struct{ api.Key }

// Changeable is false for a key of the file, and for one that has ended.
func (k keyView) Changeable() bool { return k.ID != "" && k.Status == api.KeyActive }

func (k keyView) Narrowed() bool { return k.Agents != nil || k.Tools != nil }

func (k keyView) Expiry() string {
	if k.ExpiresAt.IsZero() {
		return ""
	}
	return k.ExpiresAt.UTC().Format(expiryLayout)
}

func (c *console) keyList(r *pageRequest) error {
	list, err := c.Keys.List(r.Context(), query.Page{Cursor: r.query("cursor"), Limit: pageSize})
	if err != nil {
		return err
	}
	keys := make([]keyView, len(list.Items))
	for i, key := range list.Items {
		keys[i] = keyView{key}
	}
	return r.render("keys", "Keys", struct {
		Keys                 []keyView
		MayCreate, MayRevoke bool
		Open                 bool
		Next                 string
	}{keys, r.viewer.Needs(access.CreateKeys) == nil && !c.Auth.Open(), r.viewer.Needs(access.RevokeKeys) == nil, c.Auth.Open(), r.withQuery("cursor", list.Next)})
}

type newKeyPage struct {
	Roles []string
	// Typed is what was sent, if it has been refused for Fault.
	Typed url.Values
	Fault string
}

func (p newKeyPage) Has(role string) bool { return slices.Contains(p.Typed["role"], role) }

func (c *console) newKeyPage(r *pageRequest) error {
	return r.render("newkey", "New key", newKeyPage{Roles: c.Auth.RolesWithRights()})
}

// createKey answers with the page that shows the secret, since a redirect would have to carry or store it.
func (c *console) createKey(r *pageRequest) error {
	var created api.CreatedKey
	order, err := keyIn(r)
	if err == nil {
		created, err = c.Keys.Create(r.Context(), r.viewer.Principal, order, r.caller().IdempotencyKey)
	}
	if refusal, refused := errors.AsType[*contracts.Error](err); refused {
		return r.renderAs(httpkit.Status(refusal.Code), "newkey", "New key", newKeyPage{c.Auth.RolesWithRights(), r.PostForm, r.viewer.sentence(refusal.Message)})
	} else if err != nil {
		return err
	}
	return r.renderAs(http.StatusCreated, "secret", "New key", created)
}

func keyIn(r *pageRequest) (api.NewKey, error) {
	roles, rolesErr := namesIn(strings.Join(append(slices.Clone(r.PostForm["role"]), r.field("other_roles")), "\n"), "roles", maxRoles)
	agents, agentsErr := namesIn(r.field("agents"), "agents", maxPatterns)
	tools, toolsErr := namesIn(r.field("tools"), "tools", maxPatterns)
	expires, expiresErr := expiryIn(r)
	return api.NewKey{
		Name: strings.TrimSpace(r.field("name")), Roles: roles, Tenant: strings.TrimSpace(r.field("tenant")), Agents: agents, Tools: tools, ExpiresAt: expires,
	}, cmp.Or(rolesErr, agentsErr, toolsErr, expiresErr)
}

func expiryIn(r *pageRequest) (time.Time, error) {
	at, err := time.Parse(expiryLayout, r.field("expires"))
	if err != nil && r.field("expires") != "" {
		return at, contracts.Errorf(contracts.Invalid, "the expiry must be a time such as 2027-01-31T18:00, or empty for none")
	}
	return at, nil
}

// keyPage asks before a key is changed.
func (c *console) keyPage(name, title string) handler {
	return func(r *pageRequest) error {
		key, err := c.Keys.Find(r.Context(), r.PathValue("id"))
		if err != nil {
			return err
		}
		if key.Status != api.KeyActive {
			return contracts.Errorf(contracts.Conflict, "this key is %s, and cannot be changed", key.Status)
		}
		return r.render(name, title, keyView{key})
	}
}

func (c *console) expireKey(r *pageRequest) error {
	at, err := expiryIn(r)
	if err != nil {
		return err
	}
	if _, err := c.Keys.Expire(r.Context(), r.viewer.Principal, r.PathValue("id"), at); err != nil {
		return err
	}
	return r.redirect("/controls/keys")
}

func (c *console) revokeKey(r *pageRequest) error {
	if _, err := c.Keys.Revoke(r.Context(), r.viewer.Principal, r.PathValue("id")); err != nil {
		return err
	}
	return r.redirect("/controls/keys")
}
