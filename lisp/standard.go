package lisp

// Standard returns the builtin of that name, whatever the program has redefined. It must exist.
func (t *Thread) Standard(name string) Value { return t.in.env.goNames()[name].variable().value }

// AsMoment returns the date or timestamp that v is or, as an ISO string, spells.
func (v Value) AsMoment() Value {
	if v, _ = readMoments(v, Date(0)); !v.isMoment() {
		panic(Expected("a date or timestamp", v))
	}
	return v
}
