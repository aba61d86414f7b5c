package lisp

import "math/bits"

// mayBeCircular reports whether v contains itself anywhere. A walk that enters a
// cycle goes round it for ever, so it is enough to compare each container with
// the ancestor at the last depth that was a power of two, as Brent does.
// It gives up after more parts than fit in memory: those are shared, and may be countless.
func mayBeCircular(t *Thread, v Value) bool {
	type rest struct {
		parts []Value
		depth uint
	}
	var ancestors [bits.UintSize + 1]Value
	stack := append(make([]rest, 0, 8), rest{v.parts(), 1})
	for budget := t.in.memoryLimit() / ValueSize; len(stack) > 0; budget-- {
		if budget == 0 {
			return true
		}
		top := &stack[len(stack)-1]
		if len(top.parts) == 0 {
			stack = stack[:len(stack)-1]
			continue
		}
		v, depth := top.parts[0], top.depth
		top.parts = top.parts[1:]
		if !v.isContainer() {
			continue
		}
		t.Step(1)
		if depth&(depth-1) == 0 {
			ancestors[bits.Len(depth)] = v
		} else if ancestors[bits.Len(depth)] == v {
			return true
		}
		if len(top.parts) == 0 {
			stack = stack[:len(stack)-1]
		}
		stack = append(stack, rest{v.parts(), depth + 1})
	}
	return false
}

// findLabels returns the containers in v that are reached again from inside
// themselves or, if shared is set, from anywhere.
func findLabels(t *Thread, v Value, shared bool) map[Value]int {
	labels := map[Value]int{}
	unfinished := map[Value]bool{v: true} // false once it has been left
	defer func() { t.Release(visitSize * (len(unfinished) - 1)) }()
	for stack := []printing{{container: v}}; len(stack) > 0; {
		t.Step(1)
		top := &stack[len(stack)-1]
		parts := top.container.parts()
		if top.next == len(parts) {
			unfinished[top.container] = false
			stack = stack[:len(stack)-1]
			continue
		}
		part := parts[top.next]
		top.next++
		if len(part.parts()) == 0 {
			continue
		}
		if inside, seen := unfinished[part]; !seen {
			t.Hold(visitSize)
			unfinished[part] = true
			stack = append(stack, printing{container: part})
		} else if inside || shared {
			labels[part] = -1
		}
	}
	return labels
}
