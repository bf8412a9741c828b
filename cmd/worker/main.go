// Command worker serves the tools that a file describes.
package main

import "callyard.dev/callyard/workers/toolfile"

func main() { toolfile.Main() }
