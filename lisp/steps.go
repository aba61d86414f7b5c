package lisp

// stepsPerPoll is how many steps a thread takes between looks at its context.
const stepsPerPoll = 1 << 10

// Step counts n steps of work and notices a cancellation. It is cheap enough
// to call for each element of a list.
func (t *Thread) Step(n int) {
	if t.fuel -= n; t.fuel < 0 {
		t.refuel()
	}
}

// Work in bulk counts as a step for so many bytes, or parts of lists and vectors.
// Less than bulkBytes is free.
const (
	bytesPerStep = 1 << 10
	partsPerStep = 1 << 6
	bulkBytes    = 16 << 10
)

// StepOver counts the work of reading all of v, if it is a long string or bytevector.
func (t *Thread) StepOver(v Value) {
	if v.bits&lengthMask >= bulkBytes && !v.IsInt() {
		t.stepOverLong(v)
	}
}

func (t *Thread) stepOverLong(v Value) {
	if v.IsString() || v.IsBytevector() {
		t.Step(v.length() / bytesPerStep)
	}
}

// refuel pays for the steps that t owes and takes some more, from the budget
// that it shares with its forks.
func (t *Thread) refuel() {
	t.poll()
	if t.in.config.StepLimit <= 0 {
		t.fuel = stepsPerPoll
		return
	}
	for {
		left := t.in.stepsLeft.Load()
		if take := min(left, int64(stepsPerPoll-t.fuel)); t.in.stepsLeft.CompareAndSwap(left, left-take) {
			t.fuel += int(take)
			break
		}
	}
	if t.fuel < 0 {
		Check(ErrStepLimit)
	}
}

func (t *Thread) returnFuel() {
	if t.fuel > 0 && t.in.config.StepLimit > 0 {
		t.in.stepsLeft.Add(int64(t.fuel))
	}
}

// poll raises an error if the run has been cancelled.
func (t *Thread) poll() {
	Check(t.ctx.Err())
	for w := t; w.parent != nil; w = w.parent {
		if w.stopped.Load() {
			Check(ErrStopped)
		}
	}
}
