// Command benchworker serves the benchmark's tool to Callyard, as a write.
package main

import (
	"callyard.dev/callyard/internal/testbed/benchtool"
	"callyard.dev/callyard/workers"
)

func main() {
	workers.Main(workers.Func(workers.Spec{Name: benchtool.Name, Description: benchtool.Description}, benchtool.Run))
}
