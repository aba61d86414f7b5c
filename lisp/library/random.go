package library

import (
	"math"
	"math/rand/v2"

	"github.com/memlisp/memlisp/lisp"
)

const usesGenerator = lisp.Random | lisp.Shared

var randoms = []lisp.Builtin{
	{Name: "random", Params: "[limit]", Effects: usesGenerator, Fn: random,
		Doc: "Returns a number from 0 below limit, an integer if limit is one. Without limit, a float below 1. Not for secrets."},
	{Name: "random-integer", Params: "limit", Effects: usesGenerator, Doc: "Returns an integer from 0 below limit.",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			args[0].AsInt()
			return random(t, args)
		}},
	{Name: "random-real", Effects: usesGenerator, Doc: "Returns a float from 0 below 1.", Fn: random},
	{Name: "random-normal", Params: "[mean deviation]", Effects: usesGenerator,
		Doc: "Returns a float from the normal distribution with this mean (0) and standard deviation (1).",
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value {
			if anyNil(args) {
				return lisp.Nil
			}
			mean, deviation := lisp.Optional(args, 0, lisp.Int(0)).AsFloat(), lisp.Optional(args, 1, lisp.Int(1)).AsFloat()
			return lisp.Float(mean + float64(deviation*generators.Get(t).NormFloat64()))
		}},
	{Name: "random-seed!", Params: "seed", Effects: usesGenerator,
		Doc: "Restarts this interpreter's random numbers from an integer, so that they repeat. Unseeded, they differ on each run.",
		Fn1: func(t *lisp.Thread, seed lisp.Value) lisp.Value {
			*generators.Get(t) = *rand.New(rand.NewPCG(uint64(seed.AsInt()), 0))
			return lisp.Unspecified
		}},
	{Name: "shuffle", Params: "sequence", Effects: usesGenerator | lisp.Fresh, Doc: "Returns a list or vector in random order.",
		Fn1: func(t *lisp.Thread, sequence lisp.Value) lisp.Value {
			items := sequenceItems(t, sequence)
			generators.Get(t).Shuffle(len(items), func(i, j int) {
				t.Step(1)
				items[i], items[j] = items[j], items[i]
			})
			return sequenceLike(t, sequence, items)
		}},
}

var generators = lisp.Local[*rand.Rand]{
	New: func(*lisp.Thread) *rand.Rand { return rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())) },
}

func random(t *lisp.Thread, args []lisp.Value) lisp.Value {
	switch limit := lisp.Optional(args, 0, lisp.Float(1)); {
	case limit.IsNil():
		return limit
	case limit.IsInt() && limit.Int() > 0:
		return lisp.Int(generators.Get(t).Int64N(limit.Int()))
	case limit.IsFloat() && limit.Float() > 0 && limit.Float() <= math.MaxFloat64:
		return lisp.Float(generators.Get(t).Float64() * limit.Float())
	default:
		panic(lisp.Expected("a positive float or 64-bit integer", limit))
	}
}
