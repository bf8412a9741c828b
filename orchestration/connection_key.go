package orchestration

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"callyard.dev/callyard/orchestration/internal/config"
)

// addDevKey spares whoever tries connections the making of a key. Once the file has keys, this one only opens what it has sealed.
func addDevKey(file *config.File, folder string) error {
	name := filepath.Join(folder, "connection.key")
	key, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(key) == 0 {
		if len(file.Connections) == 0 || len(file.ConnectionKeys) > 0 {
			return nil
		}
		key = []byte(rand.Text() + rand.Text() + "\n")
		err = os.WriteFile(name, key, 0o600)
	}
	file.ConnectionKeys = append(file.ConnectionKeys, string(key))
	return err
}
