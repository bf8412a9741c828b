// Package outside finds test data that others have made, and that is no part of the project.
package outside

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns where the data is, and skips the test if it is absent.
// CALLYARD_TEST_DATA names the folder, which is otherwise shared/data beside the checkout.
func Path(t testing.TB, name string) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	path := filepath.Join(cmp.Or(os.Getenv("CALLYARD_TEST_DATA"), filepath.Join(here, "../../../../../shared/data")), name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the outside data %s is absent; CALLYARD_TEST_DATA names its folder", name)
	}
	return path
}
