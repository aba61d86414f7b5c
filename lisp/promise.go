package lisp

// A promise shares its state with the promises that it was chained to by
// delay-force, so that a long chain is forced in constant space.
type promise struct{ *promiseState }

type promiseState struct {
	value Value // until it is done, a thunk
	stage promiseStage
}

type promiseStage uint8

const (
	done    promiseStage = iota
	delayed              // the thunk gives the value
	chained              // the thunk gives another promise
)

const promiseSize = 3 * ValueSize

func (*promise) TypeName() string { return "promise" }

func (p *promise) Holds(visit func(Value)) int64 {
	visit(p.value)
	return promiseSize
}

func newPromise(t *Thread, v Value, stage promiseStage) Value {
	t.Alloc(promiseSize)
	return NewObject(&promise{&promiseState{v, stage}})
}

func isPromise(v Value) bool {
	_, ok := v.Object().(*promise)
	return ok
}

func force(t *Thread, v Value) Value {
	p, ok := v.Object().(*promise)
	if !ok {
		return v
	}
	for p.stage != done {
		stage := p.stage
		result := t.Call(p.value)
		switch {
		case p.stage == done: // The thunk has forced its own promise.
		case stage == delayed:
			*p.promiseState = promiseState{result, done}
		default:
			next := AsObject[*promise](result, "a promise from delay-force")
			*p.promiseState = *next.promiseState
			next.promiseState = p.promiseState
		}
	}
	return p.value
}
