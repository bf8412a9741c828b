// Package access says who a caller is, and what their roles allow.
package access

import (
	"crypto/sha256"
	"slices"

	"callyard.dev/callyard/contracts"
)

// Right is something that a route needs.
type Right string

// The rights.
const (
	Submit       Right = "submit"
	ReadTasks    Right = "read tasks"
	ReadRequests Right = "read requests"
	Decide       Right = "decide requests"
	ReadCatalog  Right = "list tools and agents"
)

// Reach is how far a right extends.
type Reach int

// Own covers the tasks that the caller submitted.
const (
	None Reach = iota
	Own
	All
)

var roles = map[string]map[Right]Reach{
	"submitter": {Submit: Own, ReadTasks: Own, ReadRequests: Own, ReadCatalog: All},
	"approver":  {ReadRequests: All, Decide: All, ReadCatalog: All},
	"auditor":   {ReadTasks: All, ReadRequests: All, ReadCatalog: All},
	"admin":     {Submit: All, ReadTasks: All, ReadRequests: All, Decide: All, ReadCatalog: All},
}

// Principal is an authenticated caller.
type Principal struct {
	Name  string
	Roles []string
}

// Reach returns the widest reach that any of the principal's roles gives a right.
func (p Principal) Reach(right Right) (reach Reach) {
	for _, role := range p.Roles {
		reach = max(reach, roles[role][right])
	}
	return reach
}

// Temporal is who a decision counts for that was signalled straight to a workflow.
const Temporal = "temporal"

// Key is an API key and whom it stands for.
type Key struct {
	Name  string   `json:"name"`
	Key   string   `json:"key"`
	Roles []string `json:"roles"`
}

// HasBuiltInRole reports whether the key may do anything at all.
func (k Key) HasBuiltInRole() bool {
	return slices.ContainsFunc(k.Roles, func(role string) bool { return roles[role] != nil })
}

// Keys holds digests, so that the time a look-up takes says nothing about a key.
type Keys map[[sha256.Size]byte]Principal

// NewKeys indexes keys.
func NewKeys(keys []Key) Keys {
	index := Keys{}
	for _, key := range keys {
		index[sha256.Sum256([]byte(key.Key))] = Principal{key.Name, key.Roles}
	}
	return index
}

// Identify returns the holder of a key. Where there are no keys, as under dev, everyone is an admin.
func (k Keys) Identify(key string) (Principal, error) {
	if len(k) == 0 {
		return Principal{Name: "dev", Roles: []string{"admin"}}, nil
	}
	principal, known := k[sha256.Sum256([]byte(key))]
	if !known {
		return principal, contracts.Errorf(contracts.Unauthenticated, "send a valid key as Authorization: Bearer KEY")
	}
	return principal, nil
}
