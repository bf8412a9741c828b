package temporalserver

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"go.temporal.io/server/common/config"
	plugin "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/schema/sqlite"
)

// Temporal neither records nor migrates the schema of a SQLite file, so the file's name holds its version.
const fileName = "temporal-" + sqlite.Version + "-" + sqlite.VisibilityVersion + ".db"

// openDatabase returns the settings of the database in folder, which it creates if need be.
func openDatabase(folder string) (*config.SQL, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(folder, fileName)
	if _, err = os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		if others, _ := fs.Glob(os.DirFS(folder), "temporal-*.db"); len(others) > 0 {
			return nil, fmt.Errorf("%s holds %s, from another version of Temporal; this program needs %s", folder, others[0], fileName)
		}
		err = createDatabase(file)
	}
	return sqlSettings(file, map[string]string{"journal_mode": "wal", "synchronous": "full"}), err
}

// createDatabase builds the file under another name, because the set-up is not one transaction.
func createDatabase(file string) error {
	unfinished := file + ".unfinished"
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.RemoveAll(unfinished)); err != nil {
		return err
	}
	settings := sqlSettings(unfinished, map[string]string{"journal_mode": "off", "synchronous": "off"})
	if err := sqlite.SetupSchema(settings); err != nil {
		return err
	}
	namespace, err := sqlite.NewNamespaceConfig(clusterName, Namespace, false, nil)
	if err != nil {
		return err
	}
	if err := sqlite.CreateNamespaces(settings, namespace); err != nil {
		return err
	}
	written, err := os.OpenFile(unfinished, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(written.Sync(), written.Close()); err != nil {
		return err
	}
	return os.Rename(unfinished, file)
}

func sqlSettings(file string, pragmas map[string]string) *config.SQL {
	pragmas["mode"] = "rwc"
	// The plug-in puts the name into a URL as it is.
	return &config.SQL{PluginName: plugin.PluginName, DatabaseName: (&url.URL{Path: file}).EscapedPath(), ConnectAttributes: pragmas}
}
