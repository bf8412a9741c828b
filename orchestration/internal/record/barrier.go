package record

import "context"

// AwaitEarlier returns once every transaction that began before it has ended. After
// a change of the definitions or the pauses, nothing can then commit that has not seen it.
func (s *Store) AwaitEarlier(ctx context.Context) error {
	if s.barrier == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := s.db.ExecContext(ctx, s.barrier)
	return err
}
