// Command callyard is the command line of Callyard's API.
package main

import "callyard.dev/callyard/internal/cli"

func main() { cli.Main() }
