package config

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/loopback"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/access"
)

// Slack is the app through which approvals appear in Slack, and are decided there.
type Slack struct {
	Token         string                      `json:"token" doc:"The bot's token, which starts with xoxb-."`
	SigningSecret string                      `json:"signing_secret"`
	TeamID        string                      `json:"team_id" doc:"The workspace, such as T0123ABCD."`
	APIURL        string                      `json:"api_url" doc:"Slack's Web API (https://slack.com/api/)."`
	Channels      map[string]SlackChannel     `json:"channels" doc:"By the names that rules use in approval.slack_channel."`
	Users         map[string]access.SlackUser `json:"users" doc:"Who may vote, by Slack's id of the user, such as U0123ABCD."`
}

// SlackChannel says where the requests go whose rule names it.
type SlackChannel struct {
	ID         string            `json:"id" doc:"Slack's id of the channel, such as C0123ABCD. It gets the requests that have no tenant."`
	Tenants    map[string]string `json:"tenants" doc:"For a tenant, the id of the channel that gets its requests."`
	AllTenants bool              `json:"all_tenants" doc:"The channel in id also gets the requests of every tenant that has none of its own."`
}

// For returns the id of the channel that may see a tenant's requests, if there is one.
func (c SlackChannel) For(tenant string) string {
	if tenant == "" || c.AllTenants {
		return cmp.Or(c.Tenants[tenant], c.ID)
	}
	return c.Tenants[tenant]
}

var (
	slackTeamID    = regexp.MustCompile(`^T[A-Z0-9]+$`)
	slackChannelID = regexp.MustCompile(`^[CG][A-Z0-9]+$`)
	slackUserID    = regexp.MustCompile(`^[UW][A-Z0-9]+$`)
)

// check also fills in the defaults.
func (s *Slack) check(source *configfile.File) {
	if s == nil {
		return
	}
	at := configfile.Path{"slack"}
	if s.Token = strings.TrimSpace(s.Token); s.Token == "" {
		source.Faultf(at.To("token"), "needs the bot's token, from the app's page OAuth & Permissions")
	}
	if s.SigningSecret = strings.TrimSpace(s.SigningSecret); s.SigningSecret == "" {
		source.Faultf(at.To("signing_secret"), "needs the app's signing secret, from its page Basic Information")
	}
	if !slackTeamID.MatchString(s.TeamID) {
		source.Faultf(at.To("team_id"), "needs the workspace's id, such as T0123ABCD")
	}
	s.APIURL = strings.TrimRight(cmp.Or(s.APIURL, "https://slack.com/api"), "/") + "/"
	if address := checkURL(source, at.To("api_url"), s.APIURL); address.Scheme == "http" && !loopback.IsHost(address.Hostname()) {
		source.Warnf(at.To("api_url"), "starts with http://, so the token and the requests travel unencrypted")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Channels)) {
		policy.CheckSlackChannel(source, at.To("channels", name), name)
		s.Channels[name].check(source, at.To("channels", name))
	}
	for _, id := range slices.Sorted(maps.Keys(s.Users)) {
		checkSlackUser(source, at.To("users", id), id, s.Users[id])
	}
}

func (c SlackChannel) check(source *configfile.File, at configfile.Path) {
	const needsID = "needs the channel's id, such as C0123ABCD, and not its name, which people can change"
	if (c.ID != "" || c.AllTenants || len(c.Tenants) == 0) && !slackChannelID.MatchString(c.ID) {
		source.Faultf(at.To("id"), needsID)
	}
	for _, tenant := range slices.Sorted(maps.Keys(c.Tenants)) {
		checkTenant(source, at.To("tenants", tenant), tenant)
		if !slackChannelID.MatchString(c.Tenants[tenant]) {
			source.Faultf(at.To("tenants", tenant), needsID)
		}
	}
}

func checkSlackUser(source *configfile.File, at configfile.Path, id string, user access.SlackUser) {
	if !slackUserID.MatchString(id) {
		source.Faultf(at, "must be Slack's id of the user, such as U0123ABCD, and not a name, which they can change")
	}
	unusable := func(name string) bool { return name == "" || name == access.Temporal || name != text.Line(name) }
	if unusable(user.Name) {
		source.Faultf(at.To("name"), "must be a line of text, and cannot be %q", access.Temporal)
	}
	if i := slices.IndexFunc(user.OtherNames, unusable); i >= 0 {
		source.Faultf(at.To("other_names", i), "must be a line of text, and cannot be %q", access.Temporal)
	}
	if (access.Principal{Roles: user.Roles}).Needs(access.Decide) != nil {
		source.Faultf(at.To("roles"), "needs %s, or this person could decide nothing", access.Approver)
	}
	checkTenant(source, at.To("tenant"), user.Tenant)
}

// checkRules warns of a rule whose requests would not appear.
func (s *Slack) checkRules(source *configfile.File, rules []policy.Rule) {
	for i, rule := range rules {
		if rule.Approval == nil || rule.Approval.SlackChannel == "" {
			continue
		}
		at, name := configfile.Path{"policies", i, "approval", "slack_channel"}, rule.Approval.SlackChannel
		if s == nil {
			source.Warnf(at, "nothing is posted to %q, since the orchestrator's file has no slack", name)
		} else if _, known := s.Channels[name]; !known {
			source.Warnf(at, "nothing is posted to %q, since slack.channels has only %q", name, slices.Sorted(maps.Keys(s.Channels)))
		}
	}
}

// People are the users, of whom there are none without Slack.
func (s *Slack) People() map[string]access.SlackUser {
	if s == nil {
		return nil
	}
	return s.Users
}
