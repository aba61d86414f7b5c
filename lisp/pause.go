package lisp

// An Interlude is work that a host has an interpreter do between top-level forms.
type Interlude interface {
	Holder
	Pause(t *Thread)
}

// BetweenForms sets what runs before and after each top-level form of the program.
func (in *Interp) BetweenForms(i Interlude) { in.interlude = i }

// Pause runs the interlude, if there is one.
func (t *Thread) Pause() {
	if i := t.in.interlude; i != nil && !t.IsFork() {
		i.Pause(t)
	}
}

// pauseIn pauses unless the forms are those of a library.
func (t *Thread) pauseIn(top *scope) {
	if top == &programScope {
		t.Pause()
	}
}
