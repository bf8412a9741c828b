package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"callyard.dev/callyard/workers"
)

// maxSandboxes is how many are kept. Nobody says when one is done with, so the oldest goes.
const maxSandboxes = 10_000

// shop never changes the file's records. It keeps the changed ones apart: for real work under "", and for each sandbox under its name.
type shop struct {
	file records

	mu        sync.Mutex
	changed   map[string]records
	sandboxes []string
}

func load(data []byte) (*shop, error) {
	s := &shop{changed: map[string]records{}}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &s.file); err != nil {
		return nil, fmt.Errorf("it is not a JSON object of products, users and orders: %w", err)
	}
	if s.file.Products == nil || s.file.Users == nil || s.file.Orders == nil {
		return nil, errors.New("it needs the keys products, users and orders")
	}
	for id, o := range s.file.Orders {
		if _, known := s.file.Users[o.User]; !known {
			return nil, fmt.Errorf("the order %s belongs to %q, who is not among the users", id, o.User)
		}
	}
	return s, nil
}

// view is the data as one call sees it. A record that it gives out is a copy, and changes nothing until it is put back.
type view struct{ file, changed records }

// tool makes one whose calls take turns, each on the data of its sandbox.
func tool[Args, Result any](s *shop, spec workers.Spec, run func(view, Args) (Result, error)) workers.Tool {
	return workers.Func(spec, func(ctx context.Context, args Args) (Result, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return run(view{s.file, s.changedIn(workers.CallOf(ctx).Sandbox)}, args)
	})
}

func (s *shop) changedIn(sandbox string) records {
	if changed, known := s.changed[sandbox]; known {
		return changed
	}
	if sandbox != "" {
		s.sandboxes = append(s.sandboxes, sandbox)
	}
	if len(s.sandboxes) > maxSandboxes {
		delete(s.changed, s.sandboxes[0])
		s.sandboxes = s.sandboxes[1:]
	}
	s.changed[sandbox] = records{Users: map[string]user{}, Orders: map[string]order{}}
	return s.changed[sandbox]
}

func (v view) user(id string) (user, error) {
	u, err := find("user", id, v.changed.Users, v.file.Users)
	u.PaymentMethods = maps.Clone(u.PaymentMethods)
	return u, err
}

func (v view) order(id string) (order, error) {
	o, err := find("order", id, v.changed.Orders, v.file.Orders)
	o.Items, o.Payments = slices.Clone(o.Items), slices.Clone(o.Payments)
	return o, err
}

func (v view) item(id string) (product, variant, error) {
	for _, p := range v.file.Products {
		if found, has := p.Variants[id]; has {
			return p, found, nil
		}
	}
	return product{}, variant{}, workers.Fail("There is no item %s.", id)
}

func find[T any](kind, id string, tables ...map[string]T) (none T, _ error) {
	for _, table := range tables {
		if found, has := table[id]; has {
			return found, nil
		}
	}
	return none, workers.Fail("There is no %s %s.", kind, id)
}

// changeOrder puts an order back, and moves the balances of its owner's gift cards by the payments that were added. After an error nothing has changed.
func (v view) changeOrder(id string, change func(*order) error) (order, error) {
	o, err := v.order(id)
	before := len(o.Payments)
	if err == nil {
		err = change(&o)
	}
	if err != nil {
		return order{}, err
	}
	owner, _ := v.user(o.User) // load has checked that there is one
	for _, p := range o.Payments[before:] {
		if card := owner.PaymentMethods[p.Method]; card.Balance != nil {
			card.Balance = new(toCents(*card.Balance - p.charged()))
			owner.PaymentMethods[p.Method] = card
		}
	}
	v.changed.Orders[id], v.changed.Users[o.User] = o, owner
	return o, nil
}

// getChanges is for evaluations, which compare the final state. The agent is not given it.
func (s *shop) getChanges() workers.Tool {
	spec := workers.Spec{Name: "get_changes", Description: "List the users and orders that differ from the data file.", Effect: workers.Read}
	return tool(s, spec, func(v view, _ struct{}) (records, error) {
		return records{Users: differing(v.changed.Users, v.file.Users), Orders: differing(v.changed.Orders, v.file.Orders)}, nil
	})
}

func differing[T any](changed, file map[string]T) map[string]T {
	changed = maps.Clone(changed)
	maps.DeleteFunc(changed, func(id string, record T) bool { return reflect.DeepEqual(record, file[id]) })
	return changed
}
