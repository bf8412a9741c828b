// Package program is what the main functions share: flags, signals and the exit code.
package program

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"callyard.dev/callyard/internal/text"
)

// Main parses the command line into grammar, calls the chosen command's Run
// method and exits. The first SIGINT or SIGTERM ends Run's context; a second one ends the process.
func Main(name, description string, grammar any, options ...kong.Option) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	parser := kong.Must(grammar, append(options,
		kong.Embed(&versionFlag{}), kong.Vars{"version": name + " " + currentVersion()},
		kong.Name(name), kong.Description(description), kong.DefaultEnvars("CALLYARD"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.BindTo(ctx, (*context.Context)(nil)))...)
	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		exit(2, "%s: %v\nTry %s --help.", name, err, name)
	}
	if err := command.Run(); err != nil {
		exit(1, "%s: %v", name, err)
	}
	os.Exit(0)
}

func exit(code int, format string, args ...any) {
	fmt.Fprintln(os.Stderr, text.Block(fmt.Sprintf(format, args...)))
	os.Exit(code)
}
