package task

import (
	"context"
	"crypto/sha256"
	"sync"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// forgetWorkerAfter frees the memory of a worker that has gone, or that talks to other replicas.
const forgetWorkerAfter = 10 * time.Minute

// registrations are those that this replica has stored. Nearly every other only repeats one
// of a few seconds ago, and is worth neither a compilation nor a commit of its own.
type registrations struct {
	mu       sync.Mutex
	byWorker map[string]*registeredWorker
}

type registeredWorker struct {
	tools map[string]registeredTool
	// repeated has the tools that the record has yet to hear of again.
	repeated []string
	seenAt   time.Time
}

type registeredTool struct {
	digest [sha256.Size]byte
	definition.Ref
}

func (r *registrations) remember(worker string, digest [sha256.Size]byte, ref definition.Ref) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byWorker == nil {
		r.byWorker = map[string]*registeredWorker{}
	}
	if r.byWorker[worker] == nil {
		r.byWorker[worker] = &registeredWorker{tools: map[string]registeredTool{}}
	}
	r.byWorker[worker].tools[ref.Name], r.byWorker[worker].seenAt = registeredTool{digest, ref}, time.Now()
}

// repeats notes a registration that would change nothing but when its worker was last seen. That of a version which is not in force might.
func (r *registrations) repeats(in contracts.Register, name string, digest [sha256.Size]byte, inForce definition.Set) (version int, _ bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	worker := r.byWorker[in.Worker]
	if worker == nil {
		return 0, false
	}
	known := worker.tools[name]
	if in.Leaving || known.digest != digest || inForce.Exactly(known.Ref) == nil {
		delete(worker.tools, name)
		return 0, false
	}
	worker.repeated, worker.seenAt = append(worker.repeated, name), time.Now()
	return known.Version, true
}

func (r *registrations) takeRepeated() map[string][]string {
	r.mu.Lock()
	defer r.mu.Unlock()
	repeated := map[string][]string{}
	for name, worker := range r.byWorker {
		if len(worker.repeated) > 0 {
			repeated[name], worker.repeated = worker.repeated, nil
		} else if time.Since(worker.seenAt) > forgetWorkerAfter {
			delete(r.byWorker, name)
		}
	}
	return repeated
}

func (r *registrations) forget(toolsByWorker map[string][]string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, tools := range toolsByWorker {
		if worker := r.byWorker[name]; worker != nil {
			for _, tool := range tools {
				delete(worker.tools, tool)
			}
		}
	}
}

// SaveRepeatedRegistrations tells the record which workers still live. If that fails, their next registrations make up for it.
func (s *Service) SaveRepeatedRegistrations(ctx context.Context) error {
	missing, err := s.record.NoteSeen(ctx, s.registrations.takeRepeated())
	s.registrations.forget(missing) // so the next registration of each is stored whole
	return err
}
