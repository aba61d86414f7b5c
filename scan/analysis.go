package scan

import (
	"reflect"
	"sync"
	"weak"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/lisp/effects"
)

// A signature is the code of a callback and how it is called.
type signature struct {
	lambda  *lisp.Lambda
	builtin *lisp.Builtin
	args    int
	updater int
}

// hash stands for s without keeping its code alive.
func (s signature) hash() uint64 {
	address := reflect.ValueOf(s.lambda).Pointer() | reflect.ValueOf(s.builtin).Pointer()
	return uint64(address) ^ uint64(s.args)<<48 ^ uint64(s.updater)<<56
}

// An analysis is what holds for all callbacks with one signature and like inputs.
// Its programs are compiled on first use.
type analysis struct {
	*effects.Summary
	key signature

	filter      lazy[*predicate]
	value, pair lazy[*function]
	inserting   lazy[*function]
	mu          sync.Mutex
	reduction   *reduction // with the last reducers, if this is a map
}

type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compile func() T) T {
	l.once.Do(func() { l.value = compile() })
	return l.value
}

// analyses is a cache. Much code runs only once, so it keeps just the latest alive, and
// finds the others for as long as the garbage collector leaves them.
type analyses struct {
	mu     sync.RWMutex
	byHash map[uint64]weak.Pointer[analysis]
	latest [64]*analysis
	added  uint
}

// maxAnalyses bounds the cache, for programs that make new code without end.
const maxAnalyses = 1024

func (c *analyses) find(key signature) *analysis {
	c.mu.RLock()
	entry := c.byHash[key.hash()]
	c.mu.RUnlock()
	if a := entry.Value(); a != nil && a.key == key {
		return a
	}
	return nil
}

func (c *analyses) add(a *analysis) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byHash == nil || len(c.byHash) >= maxAnalyses {
		c.byHash = map[uint64]weak.Pointer[analysis]{}
	}
	c.byHash[a.key.hash()], c.latest[c.added%uint(len(c.latest))] = weak.Make(a), a
	c.added++
}

// analyze finds or makes the analysis of c, and reads its inputs.
func (e *Engine) analyze(t *lisp.Thread, c *callback) {
	key := signature{c.proc.Lambda(), c.proc.Builtin(), c.arity, c.updater}
	if known := e.analyses.find(key); known != nil {
		var holds bool
		if c.inputs, holds = known.Read(t, c.proc, c.inputs); holds {
			c.analysis = known
			return
		}
	}
	c.analysis = &analysis{key: key}
	c.Summary, c.inputs = effects.Analyze(t, c.proc, c.arity)
	e.analyses.add(c.analysis)
}
