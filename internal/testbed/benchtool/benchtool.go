// Package benchtool is the tool that both sides of the benchmark run.
package benchtool

import (
	"context"
	"strings"
	"time"
)

// Name and Description are the tool's.
const (
	Name        = "work"
	Description = "Do one piece of work."
)

// Arguments are what the model gives it.
type Arguments struct {
	Piece  int `json:"piece"`
	Millis int `json:"millis"`
}

// Run takes the given time, and returns 200 bytes.
func Run(_ context.Context, arguments Arguments) (string, error) {
	time.Sleep(time.Duration(arguments.Millis) * time.Millisecond)
	return strings.Repeat("done ", 40), nil
}
