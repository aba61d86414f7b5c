package lisp

// This file serves Go code that runs long and holds values where the memory
// limit cannot see them, as a scan does.

// Poll notices a cancellation, without counting a step.
func (t *Thread) Poll() { t.poll() }

// Keep counts what v refers to as held, whenever memory is measured, until Drop
// is called with the result.
func (t *Thread) Keep(v Value) (mark int) {
	t.kept = append(t.kept, v)
	return len(t.kept) - 1
}

// Drop undoes a Keep and all after it.
func (t *Thread) Drop(mark int) {
	if mark < len(t.kept) {
		clear(t.kept[mark:])
		t.kept = t.kept[:mark]
	}
}

// A Hoard counts allocations as held, for results that are too many to Keep. It
// overestimates, since it takes all that was allocated on the way to a result.
type Hoard struct{ since, pending, held int }

// Start begins to watch t's allocations.
func (h *Hoard) Start(t *Thread) { h.since = t.allocated }

// Add takes account of what t has allocated since the last call, to compute result.
func (h *Hoard) Add(t *Thread, result Value) {
	if t.allocated != h.since && result.Truthy() && result.tag() >= uintptr(kindCount) {
		h.AddAll(t)
	}
	h.since = t.allocated
}

// AddAll is Add for results that may refer to all that was allocated.
func (h *Hoard) AddAll(t *Thread) {
	if h.pending += t.allocated - h.since; h.pending > bytesPerPoll {
		t.Hold(h.pending)
		h.held, h.pending = h.held+h.pending, 0
	}
	h.since = t.allocated
}

// Release ends the counting, on any thread of the run.
func (h *Hoard) Release(t *Thread) {
	if h.held > 0 {
		t.Release(h.held)
	}
	h.held, h.pending = 0, 0
}
