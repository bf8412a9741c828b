package record

import (
	"context"
	"database/sql"
	"hash/crc32"
	"strings"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/usage"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

const usageSlots = 16

// usageCounts are the columns that add up.
var usageCounts = []string{
	"replies", "priced_replies", "input_tokens", "output_tokens", "cached_input_tokens", "cache_write_tokens", "reasoning_tokens",
	"unpriced_tokens", "cost_millionths", "cost_rest",
}

// eachCount lists an expression for each of those, in which ? stands for the column.
func eachCount(expression string) string {
	expressions := make([]string, len(usageCounts))
	for i, name := range usageCounts {
		expressions[i] = strings.ReplaceAll(expression, "?", name)
	}
	return strings.Join(expressions, ", ")
}

var (
	usageTable = "model_usage (all_users, day, agent, user_digest, model, tenant, slot, task, " + eachCount("?") + ")"
	addToUsage = " ON CONFLICT (all_users, day, agent, user_digest, model, tenant, slot) DO UPDATE SET task = excluded.task, " + eachCount("? = model_usage.? + excluded.?")
	sumOfUsage = eachCount("CAST(coalesce(sum(?), 0) AS BIGINT)")
)

func (tx *Tx) saveUsage(task string, replies []state.Used) {
	slot := int64(crc32.ChecksumIEEE([]byte(task)) % usageSlots)
	for _, used := range replies {
		millionths, priced := usage.Amount(used.Cost).Shift(6), 0
		if used.Cost != "" {
			priced = 1
		}
		row := func(allUsers bool, userDigest string) []any {
			return []any{
				allUsers, used.Day, used.Agent, userDigest, used.Model, used.Tenant, slot, task,
				1, priced, used.InputTokens, used.OutputTokens, used.CachedInputTokens, used.CacheWriteTokens, used.ReasoningTokens,
				usage.Unpriced(used.Usage), millionths.IntPart(), millionths.Sub(millionths.Floor()).Shift(9).IntPart(),
			}
		}
		tx.queue(inserts(usageTable, [][]any{row(true, ""), row(false, digestOfUser(used.Tenant, used.User))}, addToUsage)...)
	}
}

// usageSum is a row of [sumOfUsage].
type usageSum struct {
	api.UsageTotal
	priced, unpriced, millionths, rest int64
	user, tenant                       sql.NullString
}

func (s *usageSum) fields() []any {
	return []any{
		&s.Replies, &s.priced, &s.InputTokens, &s.OutputTokens, &s.CachedInputTokens, &s.CacheWriteTokens, &s.ReasoningTokens,
		&s.unpriced, &s.millionths, &s.rest,
	}
}

func (s usageSum) cost() decimal.Decimal {
	return decimal.New(s.millionths, -6).Add(decimal.New(s.rest, -15))
}

// DailyCost answers [need.DailyCost].
func (r Reader) DailyCost(ctx context.Context, account state.Account, ofUser bool) (decimal.Decimal, error) {
	userDigest := ""
	if ofUser {
		userDigest = digestOfUser(account.Tenant, account.User)
	}
	sum, err := one(ctx, r, "agent", (*usageSum).fields, "SELECT "+sumOfUsage+" FROM model_usage WHERE all_users = $1 AND day = $2 AND user_digest = $3 AND agent = $4",
		!ofUser, account.Day, userDigest, account.Agent)
	return sum.cost(), err
}

// UsageFilter says how usage is added up. Any other empty field selects all.
type UsageFilter struct {
	// By is agent, model, user, tenant or day.
	By string
	// Since and Until are days, and both count.
	Since, Until string
	Agent, User  string
}

var usageKeys = map[string]string{"agent": "u.agent", "model": "u.model", "user": "u.user_digest", "tenant": "u.tenant", "day": "u.day"}

// Usage lists sums in the order of their keys, but users in that of their digests.
func (r Reader) Usage(ctx context.Context, by UsageFilter, page Page) (api.List[api.UsageTotal], error) {
	key, byUser, from, user := usageKeys[by.By], by.By == "user", "model_usage u", "NULL, NULL"
	if byUser {
		from, user = "model_usage u LEFT JOIN tasks t ON t.id = u.task", "max(t.end_user), max(u.tenant)"
	}
	var f filter
	f.require("all_users = %s", !byUser && by.User == "")
	f.add("day >=", by.Since)
	f.add("day <=", by.Until)
	f.add("u.agent =", by.Agent)
	if by.User != "" {
		f.add("user_digest =", digestOfUser(tenancy.Of(ctx).Tenant, by.User))
	}
	f.useTenantIndex(ctx, "u")
	// A key may be empty, and a cursor may not.
	if after, given := strings.CutPrefix(page.Cursor, ">"); given {
		f.require(key+" > %s", after)
	}
	sums, err := filtered(ctx, r, func(s *usageSum) []any { return append(s.fields(), &s.Key, &s.user, &s.tenant) },
		"SELECT "+sumOfUsage+", "+key+", "+user+" FROM "+from+f.where()+" GROUP BY "+key+orderAndLimit(key, page), f)
	found := paged(sums, page, func(s usageSum) string { return ">" + s.Key })
	list := api.List[api.UsageTotal]{Items: []api.UsageTotal{}, Next: found.Next}
	for _, sum := range found.Items {
		if sum.priced > 0 {
			sum.Cost, sum.UnpricedTokens = usage.Number(sum.cost()), sum.unpriced
		}
		if byUser {
			sum.Tenant = sum.tenant.String
			sum.Key, sum.Forgotten = userOf(sum.Key, sum.Tenant, by.User, sum.user.String)
		}
		list.Items = append(list.Items, sum.UsageTotal)
	}
	return list, err
}

func digestOfUser(tenant, user string) string { return digest(tenancy.Key(tenant, user)) }

func userOf(userDigest, tenant string, candidates ...string) (name string, forgotten bool) {
	for _, name := range append(candidates, "") {
		if digestOfUser(tenant, name) == userDigest {
			return name, false
		}
	}
	return "", true
}
