package lisp

import (
	"math/bits"
	"unsafe"
)

// A measurement adds up the memory that is reachable from some roots.
//
// It marks the address ranges that it has counted in bitmaps, a bit for each
// word. That takes 1/64 of the memory measured, and counts the bytes that
// strings share only once.
type measurement struct {
	t     *Thread
	bytes int
	todo  [][]Value
	pages map[uintptr]*page
	page  *page // the latest used, and its number
	at    uintptr
	work  int
}

const (
	wordSize  = 8
	pageWords = 1 << 13
	// Rough sizes of the things that are not worth adding up exactly.
	nodeSize    = 128 // a node of a tree, and its instruction
	bindingSize = 128
	builtinSize = 192
)

type page [pageWords / 64]uint64

// count adds the size bytes at p, and reports whether any of them are new.
func (m *measurement) count(p unsafe.Pointer, size int) bool {
	before := m.bytes
	for word, end := uintptr(p)/wordSize, (uintptr(p)+uintptr(size)+wordSize-1)/wordSize; word < end; {
		n := min(end-word, 64-word%64)
		marks, mask := &m.pageOf(word)[word%pageWords/64], ^uint64(0)>>(64-n)<<(word%64)
		m.bytes += bits.OnesCount64(mask&^*marks) * wordSize
		*marks |= mask
		word += n
	}
	return m.bytes > before
}

func (m *measurement) pageOf(word uintptr) *page {
	if at := word / pageWords; at != m.at {
		if m.at, m.page = at, m.pages[at]; m.page == nil {
			if m.pages == nil {
				m.pages = map[uintptr]*page{}
			}
			m.page = new(page)
			m.pages[at] = m.page
		}
	}
	return m.page
}

func (m *measurement) isNew(p unsafe.Pointer) bool { return m.count(p, 1) }

func (m *measurement) add(values ...Value) {
	if len(values) > 0 {
		m.todo = append(m.todo, values)
	}
}

// finish follows everything that has been added and returns the total.
func (m *measurement) finish() int {
	for len(m.todo) > 0 {
		top := &m.todo[len(m.todo)-1]
		v := (*top)[0]
		if *top = (*top)[1:]; len(*top) == 0 {
			m.todo = m.todo[:len(m.todo)-1]
		}
		if m.work++; m.work%(1<<14) == 0 {
			m.t.poll()
		}
		m.visit(v)
	}
	return m.bytes
}

// visit counts v itself, and leaves what it refers to for later.
func (m *measurement) visit(v Value) {
	if !v.isReference() {
		return
	}
	switch v.Kind() {
	case KindPair:
		m.addSlots(v.allocation())
	case kindBox:
		m.addSlots(v.ptr, 1)
	case KindVector, KindValues, KindRecord:
		m.addSlots(v.ptr, v.length())
	case KindClosure:
		if m.count(v.ptr, v.length()*ValueSize) {
			m.add(v.Vector()[1:]...)
			m.addCode(v.header().proto())
		}
	case KindString, KindBytevector:
		m.count(v.ptr, v.length())
	case KindDuration:
		m.count(v.ptr, int(unsafe.Sizeof(monthsAndMicros{})))
	default:
		if m.isNew(v.ptr) {
			m.addOpaque(v)
		}
	}
}

func (m *measurement) addSlots(p unsafe.Pointer, n int) {
	if m.count(p, n*ValueSize) {
		m.add(unsafe.Slice((*Value)(p), n)...)
	}
}

func (m *measurement) addOpaque(v Value) {
	switch v.Kind() {
	case KindSymbol:
		m.bytes += SymbolSize + len(v.SymbolName())
	case KindBig:
		m.bytes += int(unsafe.Sizeof(*v.Big())) + cap(v.Big().Bits())*wordSize
	case KindHashTable:
		m.addHolder(v.HashTable())
	case KindPort:
		m.addHolder(v.Port())
	case KindBuiltin:
		m.bytes += builtinSize
		m.addHolder(v.Builtin().Data)
	case KindObject:
		// Several Values may wrap one object: know it by the pointer in its interface.
		if data := (*[2]unsafe.Pointer)(v.ptr)[1]; data != nil && m.isNew(data) {
			m.addHolder(v.Object())
		}
	}
}

func (m *measurement) addHolder(x any) {
	if ns, ok := x.(*namespace); ok {
		m.addNamespace(ns)
	} else if h, ok := x.(Holder); ok {
		var held []Value
		m.bytes += int(h.Holds(func(v Value) {
			switch v.Kind() {
			case KindHashTable, KindPort, KindBuiltin, KindObject: // These may nest without end.
				held = append(held, v)
			default:
				m.visit(v)
			}
		}))
		m.add(held...)
	}
}

// addCode counts a script's own trees, since eval can make any number of them.
func (m *measurement) addCode(p *proto) {
	if p.owner == nil {
		return
	}
	Walk(p.lambda, func(n Node) bool {
		if !m.isNew(unsafe.Pointer(n.at())) {
			return false
		}
		m.bytes += nodeSize
		switch n := n.(type) {
		case *Const:
			m.add(n.Value)
		case *GlobalRef:
			m.addNamespace(n.Global.top.ns)
		}
		return true
	})
}

func (m *measurement) addNamespace(ns *namespace) {
	if ns == nil || ns.library != nil || !m.isNew(unsafe.Pointer(ns)) {
		return
	}
	m.t.in.namesMu.Lock()
	defer m.t.in.namesMu.Unlock()
	for id, b := range ns.names.All {
		m.bytes += bindingSize
		if m.add(id); b.cell != nil {
			m.add(b.cell.value)
		} else if b.macro != nil {
			m.add(b.macro.definition)
		}
	}
}

func (m *measurement) addThread() {
	t := m.t
	for fp, pc := range t.frames() {
		m.add(fp.slice(0, int(fp.distanceTo(fp.end(pc)))/ValueSize)...)
	}
	m.add(t.kept...)
	for b := t.params; b != nil; b = b.outer {
		m.add(b.value)
	}
}

func (m *measurement) addInterp() {
	in := m.t.in
	m.addNamespace(&in.top)
	for _, l := range in.userLibraries {
		m.addNamespace(l.ns)
	}
	for _, variables := range m.t.libraries {
		m.add(variables...)
	}
	for s := in.locals.Load(); s != nil; s = s.next {
		m.addHolder(s.state)
	}
	m.addHolder(in.config.Host)
	m.addHolder(in.interlude)
}
