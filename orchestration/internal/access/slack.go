package access

import (
	"context"
	"slices"
)

// ViaSlack marks a vote that was made with a button in Slack.
const ViaSlack = "slack"

// SlackUser is the person for whom an account in Slack stands.
type SlackUser struct {
	Name       string   `json:"name" doc:"The person's name in the console and the API: that of their key, or their token's name_claim."`
	Roles      []string `json:"roles"`
	Tenant     string   `json:"tenant" doc:"With none, the roles reach every tenant's requests."`
	OtherNames []string `json:"other_names" doc:"What else the person is called, as a key, a token or a task's user. All have one vote."`
}

// FromSlack returns whom Slack's id of a user stands for, with all their names.
func (a *Authenticator) FromSlack(ctx context.Context, id string) (_ Principal, known bool, _ error) {
	user, known := a.SlackUsers[id]
	if !known {
		return Principal{}, false, nil
	}
	p, err := a.Complete(ctx, Principal{Name: user.Name, Roles: user.Roles, Tenant: user.Tenant, Via: ViaSlack})
	if err != nil || a.OIDC == nil {
		return p, true, err
	}
	for _, other := range user.OtherNames {
		linked, err := a.names.NamesOf(p.Scope(ctx), other)
		if err != nil {
			return p, true, err
		}
		p.Hints = append(p.Hints, linked...)
	}
	return p, true, nil
}

// namesInSlack are those that the file gives to a principal who is also a user in Slack. They bar a second vote from whichever side it comes.
func (a *Authenticator) namesInSlack(p Principal) (names []string) {
	for _, user := range a.SlackUsers {
		sameTenant := user.Tenant == p.Tenant || user.Tenant == "" || p.Tenant == ""
		if sameTenant && (p.MayBe(user.Name) || slices.ContainsFunc(user.OtherNames, p.MayBe)) {
			names = append(append(names, user.Name), user.OtherNames...)
		}
	}
	return names
}
