// Command hello is a whole worker.
package main

import (
	"context"

	"callyard.dev/callyard/workers"
)

type person struct {
	Name string `json:"name" doc:"Whom to greet."`
}

func main() {
	spec := workers.Spec{Name: "greet", Description: "Greet someone by name.", Effect: workers.Read}
	workers.Main(workers.Func(spec, func(_ context.Context, p person) (string, error) {
		return "Hello, " + p.Name + "!", nil
	}))
}
