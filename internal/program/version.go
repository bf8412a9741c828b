package program

import (
	"runtime/debug"

	"github.com/alecthomas/kong"
)

// version is set by the linker in a release.
var version string

type versionFlag struct {
	// It reads no variable: a deployment may well set CALLYARD_VERSION to choose an image.
	Version kong.VersionFlag `env:"-" help:"Print the version, and exit."`
}

func currentVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok && version == "" {
		return build.Main.Version
	}
	return version
}
