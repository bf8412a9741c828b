package engine

import (
	"context"
	"log/slog"
	"reflect"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"
)

// roster keeps a station for each tool that a worker has now.
type roster struct {
	conn    *nats.Conn
	worker  string
	slots   int
	running *errgroup.Group
	posts   map[string]*post
}

// post is the latest station of a name. It stays after its tool has gone, in case that returns.
type post struct {
	*station
	stop func()
}

// follow serves the fixed tools and those of the sources, until ctx ends.
func (r *roster) follow(ctx context.Context, fixed []Tool, sources int, reports <-chan report, globs []string) {
	lists, heard := make([][]Tool, sources), map[int]bool{}
	for r.set(ctx, matching(globs, fixed)); ctx.Err() == nil; {
		select {
		case latest := <-reports:
			if latest.err != nil {
				slog.Warn("a source of tools is down; trying it again", "error", latest.err)
				continue
			}
			lists[latest.source], heard[latest.source] = latest.tools, true
			tools := merge(fixed, lists)
			if err := allMatch(globs, tools); err != nil && len(heard) == sources {
				slog.Warn(err.Error())
			}
			r.set(ctx, matching(globs, tools))
		case <-ctx.Done():
		}
	}
}

func (r *roster) set(ctx context.Context, tools []Tool) {
	wanted := map[string]bool{}
	for _, tool := range tools {
		name := tool.definition.Name
		wanted[name] = true
		if p := r.posts[name]; p == nil || p.stop == nil || p.source != tool.source || !reflect.DeepEqual(p.definition.Tool, tool.definition.Tool) {
			r.posts[name] = r.open(ctx, tool, p)
		}
	}
	for name, p := range r.posts {
		if !wanted[name] && p.stop != nil {
			slog.Info("no longer serving", "tool", name)
			p.stop()
			p.stop = nil
		}
	}
}

// open starts a station in the place of an earlier one, which finishes its calls in hand.
func (r *roster) open(ctx context.Context, tool Tool, earlier *post) *post {
	ctx, stop := context.WithCancel(ctx)
	s := newStation(wire{conn: r.conn, tool: tool.definition.Name}, tool, r.worker, r.slots)
	if earlier != nil {
		s.slots, s.freed = earlier.slots, earlier.freed
		if earlier.stop != nil {
			earlier.stop()
		}
	}
	r.running.Go(func() error {
		if earlier != nil {
			<-earlier.left // or its farewell could undo this registration
		}
		err := s.serve(ctx)
		if err != nil && tool.source != 0 {
			slog.Warn("skipping a tool", "tool", s.tool, "reason", err)
			return nil
		}
		return err
	})
	return &post{s, stop}
}
