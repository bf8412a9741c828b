// Command orchestrator runs Callyard's tasks.
package main

import "callyard.dev/callyard/orchestration"

func main() { orchestration.Main() }
