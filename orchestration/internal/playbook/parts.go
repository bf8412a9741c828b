package playbook

import (
	"encoding/json"
	"errors"
	"strconv"
	"sync"

	"callyard.dev/callyard/internal/expr"
)

// A long run is stored in parts, of which a move writes those that it has changed.

const (
	// longRun is the most items, or steps done, with which a run is stored whole.
	longRun    = 128
	valuesPart = "values"
)

// Head is what is left of a run beside its parts.
type Head struct {
	Rest      Run `json:"rest"`
	ItemPages int `json:"item_pages"`
	DonePages int `json:"done_pages"`
}

type storedValues struct {
	Input   json.RawMessage            `json:"input"`
	Results map[string]json.RawMessage `json:"results"`
	Errors  map[string]json.RawMessage `json:"errors"`
}

// IsLong reports whether a run is to be stored by [Run.Split]. Once it has been, it always is.
func (r Run) IsLong() bool { return r.inParts || max(r.Items.len(), r.Done.len()) > longRun }

// Split returns a long run's head, the parts that differ from those it was loaded with, and the run as loading them all would give it.
func (r Run) Split() (_ Head, changed map[string]any, stored Run) {
	changed = map[string]any{}
	if !r.inParts || r.decoded == nil {
		changed[valuesPart] = storedValues{r.Input, r.Results, r.Errors}
		r.decoded = newDecoded(r)
	}
	addPages(changed, "items", r.Items, r.inParts)
	addPages(changed, "done", r.Done, r.inParts)
	r.inParts = true
	return Head{Run{At: r.At, Bytes: r.Bytes, Failure: r.Failure, Undoes: r.Undoes}, len(r.Items.pages), len(r.Done.pages)}, changed, r
}

func pageName(list string, page int) string { return list + "/" + strconv.Itoa(page) }

func addPages[T any](parts map[string]any, name string, l list[T], onlyChanged bool) {
	for i, page := range l.pages {
		if !onlyChanged || !l.isShared(i) {
			parts[pageName(name, i)] = page
		}
	}
}

// Join undoes [Run.Split], given the JSON of every part.
func (h Head) Join(parts map[string]json.RawMessage) (r Run, err error) {
	var values storedValues
	r = h.Rest
	err = errors.Join(json.Unmarshal(parts[valuesPart], &values), readPages(parts, "items", h.ItemPages, &r.Items), readPages(parts, "done", h.DonePages, &r.Done))
	r.Input, r.Results, r.Errors, r.inParts = values.Input, values.Results, values.Errors, true
	r.decoded = newDecoded(r)
	return r, err
}

func readPages[T any](parts map[string]json.RawMessage, name string, pages int, into *list[T]) (err error) {
	into.pages = make([][]T, pages)
	for i := 0; i < pages && err == nil; i++ {
		err = json.Unmarshal(parts[pageName(name, i)], &into.pages[i])
	}
	return err
}

// decoded keeps what expressions have read of a run's input and results, for its later moves.
type decoded struct {
	input   expr.Reused
	results map[string]expr.Reused

	findDecimals sync.Once
	decimals     expr.Reused
}

func newDecoded(r Run) *decoded {
	d := &decoded{input: expr.Reuse(r.Input), results: map[string]expr.Reused{}}
	for step, result := range r.Results {
		d.results[step] = expr.Reuse(result)
	}
	return d
}
