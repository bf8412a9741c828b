package engine

import (
	"context"

	"callyard.dev/callyard/internal/text"
)

const maxProgressBytes = 1000

// Progress holds a handler's latest word of how far it has come, until that is sent.
type Progress chan string

type progressKey struct{}

// WithProgress returns a context for [ReportProgress].
func WithProgress(ctx context.Context) (context.Context, Progress) {
	latest := make(Progress, 1)
	return context.WithValue(ctx, progressKey{}, latest), latest
}

// ReportProgress replaces any word that has not been sent yet, so it never blocks.
func ReportProgress(ctx context.Context, said string) {
	latest, _ := ctx.Value(progressKey{}).(Progress)
	for latest != nil {
		select {
		case latest <- text.Clip(Hide(ctx, said), maxProgressBytes):
			return
		case <-latest:
		}
	}
}

// Take returns "" if nothing is new.
func (p Progress) Take() (said string) {
	select {
	case said = <-p:
	default:
	}
	return said
}
