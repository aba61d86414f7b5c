package memo

import "sync/atomic"

// A Spare holds one thing that is costly to make, between its uses. Goroutines may share it.
type Spare struct{ held atomic.Pointer[any] }

// Take returns the thing, or nil if there is none or somebody else has it.
func (s *Spare) Take() any {
	if held := s.held.Swap(nil); held != nil {
		return *held
	}
	return nil
}

// Put leaves a thing for the next user.
func (s *Spare) Put(thing any) { s.held.Store(&thing) }
