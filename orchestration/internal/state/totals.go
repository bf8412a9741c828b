package state

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/policy"
)

// Total names the sums of one total. Versions that differ only in their tools or their window share them.
type Total struct {
	Name string `json:"name"`
	// Basis is a digest of how the amounts and the keys are made.
	Basis string `json:"basis"`
}

// TotalOf returns the name under which a total is kept.
func TotalOf(total policy.CompiledTotal) Total {
	return Total{total.Name, fmt.Sprintf("%.8x", sha256.Sum256(jsonx.Must([]string{total.Sum, total.Per})))}
}

// Entry is what one call adds to a total.
type Entry struct {
	Total  Total           `json:"total"`
	Key    string          `json:"key"`
	Call   string          `json:"call"`
	Tool   string          `json:"-"`
	Amount decimal.Decimal `json:"amount"`
	// At is when its window begins.
	At time.Time `json:"at"`
	// Removed takes the call out of the total instead.
	Removed bool `json:"-"`
}
