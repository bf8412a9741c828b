// Command temporal runs the Temporal server as a process of its own, for tests to kill: temporal HOST:PORT FOLDER
package main

import (
	"log"
	"os"

	"callyard.dev/callyard/internal/embedded/temporalserver"
)

func main() {
	if _, err := temporalserver.Start(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
	log.Print("ready")
	select {}
}
