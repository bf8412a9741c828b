package trigger

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
)

var validName = regexp.MustCompile(`^[\w-]{1,64}$`)

// Check notes the faults of a trigger in its file.
func Check(source *configfile.File, at configfile.Path, name string, t Trigger) {
	if !validName.MatchString(name) {
		source.Faultf(at, "a trigger's name is part of a URL, so it is up to 64 of a-z, A-Z, 0-9, _ and -")
	}
	given := t.given()
	count := func(keys ...string) int {
		return len(slices.DeleteFunc(keys, func(key string) bool { return !given[key] }))
	}
	if count("cron", "every", "webhook") != 1 {
		source.Faultf(at, "needs exactly one of cron, every and webhook, which says when it fires")
		return
	}
	if count("agent", "call", "finishes") != 1 {
		source.Faultf(at, "needs exactly one of agent, call and finishes, which says what it does; call also takes a playbook")
		return
	}
	for _, key := range slices.Sorted(maps.Keys(goesWith)) {
		for _, others := range goesWith[key] {
			if given[key] && count(strings.Split(others, " or ")...) == 0 {
				source.Faultf(at.To(key), "goes only with %s", others)
			}
		}
	}
	if given["agent"] && !given["input"] {
		source.Faultf(at, "needs input, which is what the agent is asked")
	}
	t.checkValues(source, at)
	compile(t, source.Spend, func(err error, below ...any) { source.Faultf(at.To(below...), "%v", err) })
}

// goesWith has, for a key, the others that it needs.
var goesWith = map[string][]string{
	"missed": {"cron or every"}, "overlap": {"cron or every"},
	"when": {"webhook"}, "id": {"webhook", "agent or call"}, "thread": {"webhook", "agent"}, "finishes": {"webhook"},
	"input": {"agent"}, "args": {"call"},
	"user": {"agent or call"}, "context": {"agent or call"}, "untrusted": {"agent or call"}, "rate_limit": {"agent or call"},
}

func (t Trigger) given() map[string]bool {
	return map[string]bool{
		"cron": t.Cron != "", "every": t.Every != 0, "webhook": t.Webhook != nil, "missed": t.Missed != "", "overlap": t.Overlap != "",
		"when": t.When != "", "id": t.ID != "", "thread": t.Thread != "",
		"agent": t.Agent != "", "input": strings.TrimSpace(t.Input) != "", "call": t.Call != "", "args": t.Args != nil, "finishes": t.Finishes != nil,
		"user": t.User != "", "context": t.Context != nil, "untrusted": t.Untrusted != nil, "rate_limit": t.RateLimit != RateLimit{},
	}
}

func (t Trigger) checkValues(source *configfile.File, at configfile.Path) {
	if every := t.every(); every != 0 && (every < time.Second || every%time.Second != 0) {
		source.Faultf(at.To("every"), "is a whole number of seconds, and at least 1s")
	}
	if !slices.Contains([]string{"", "once", missedAll, missedSkip}, t.Missed) {
		source.Faultf(at.To("missed"), "is once, all or skip, not %q", t.Missed)
	}
	if !slices.Contains([]string{"", "skip", overlapAllow}, t.Overlap) {
		source.Faultf(at.To("overlap"), "is skip or allow, not %q", t.Overlap)
	}
	if t.Missed == missedAll && t.Overlap != overlapAllow {
		source.Faultf(at.To("missed"), "all starts the missed ticks together, so it needs overlap: allow")
	}
	if runs := t.RateLimit.Runs; runs != nil && *runs < 1 {
		source.Faultf(at.To("rate_limit", "runs"), "must be positive")
	}
	if t.Call != "" && !contracts.ValidToolName(t.Call) || strings.Contains(t.Call+t.Agent, "{{") {
		source.Faultf(at, "call and agent each take one name, and no glob or expression")
	}
	if f := t.Finishes; f != nil && (!contracts.ValidToolName(f.Tool) || f.Key == "" || f.Succeeded == "") {
		source.Faultf(at.To("finishes"), "needs tool, the name of one with a callback; key, which finds its call; and succeeded, a condition over body")
	}
	if t.Webhook != nil {
		t.Webhook.check(source, at.To("webhook"))
	}
}

// check quotes no secret. It trims it, since one from a file often ends with a newline.
func (w *Webhook) check(source *configfile.File, at configfile.Path) {
	from, known := senders[w.Verify]
	switch w.Secret = strings.TrimSpace(w.Secret); {
	case !known:
		source.Faultf(at.To("verify"), "is one of %s, not %q", strings.Join(slices.Sorted(maps.Keys(senders)), ", "), w.Verify)
	case w.Secret == "":
		source.Faultf(at.To("secret"), "is empty; give the one with which the sender signs")
	case !strings.HasPrefix(w.Secret, StoredSecret) && len(from.keyOf(w.Secret)) == 0:
		source.Faultf(at.To("secret"), "must be whsec_ and then base64, as the sender shows it")
	}
}
