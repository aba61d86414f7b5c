package lisp_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/memlisp/memlisp/lisp"
)

func randomKey(random *rand.Rand, spread int64) lisp.Value {
	switch n := random.Int64N(spread); random.IntN(10) {
	case 0:
		return lisp.Float(float64(n) / 2)
	case 1:
		return lisp.Int(-n << 33)
	case 2:
		return lisp.String(strconv.FormatInt(n, 10))
	case 3:
		return lisp.Symbol(strconv.FormatInt(n, 10))
	case 4:
		// These differ beyond the part that is hashed, so they all collide.
		key := make([]lisp.Value, 1)
		if n < 3 && spread == 40 {
			key = make([]lisp.Value, 9000)
		}
		key[len(key)-1] = lisp.Int(n)
		return lisp.Vector(key)
	case 6:
		return lisp.List(lisp.String(strings.Repeat("k", int(n%20))), lisp.Int(n/20))
	case 7:
		return lisp.String(strings.Repeat("-", int(n%7)) + strconv.FormatInt(n, 10) + strings.Repeat("-", int(n%17)))
	case 5:
		return lisp.Int(n * 37)
	default:
		return lisp.Int(n)
	}
}

func TestHashTableAgreesWithAList(t *testing.T) {
	onThread(t, func(th *lisp.Thread) { compareTableWithList(t, th) })
}

func compareTableWithList(t *testing.T, th *lisp.Thread) {
	random := rand.New(rand.NewPCG(9, 10))
	for round := range 24 {
		table, same := lisp.NewHashTable(0), lisp.Equal
		if round%4 == 0 {
			table, same = lisp.NewStrictHashTable(), lisp.Eqv
		}
		spread := []int64{3, 40, 400}[round%3]
		var want [][2]lisp.Value
		for step := range 3000 {
			key, value := randomKey(random, spread), lisp.Int(int64(step))
			at := slices.IndexFunc(want, func(entry [2]lisp.Value) bool { return same(entry[0], key) })
			if got, ok := th.Get(table, key); ok != (at >= 0) || ok && got != want[at][1] {
				t.Fatalf("round %d, step %d: Get(%v) = %v, %t", round, step, key, got, ok)
			}
			if step%3 == 0 { // The thread's latest find is then that of another key.
				th.Get(table, randomKey(random, spread))
			}
			shrinking := step/500%2 == 1
			switch deletes := random.IntN(10) == 0; {
			case deletes != shrinking:
				if th.Delete(table, key); at >= 0 {
					want = slices.Delete(want, at, at+1)
				}
			case at >= 0:
				th.Set(table, key, value)
				want[at][1] = value
			default:
				table.Set(key, value)
				want = append(want, [2]lisp.Value{key, value})
			}
		}
		var got [][2]lisp.Value
		for key, value := range table.All {
			got = append(got, [2]lisp.Value{key, value})
		}
		if !slices.Equal(got, want) || table.Len() != len(want) {
			t.Fatalf("round %d: the entries or their order differ", round)
		}
	}
}

func TestGoroutinesShareAnUnindexedTable(t *testing.T) {
	var items []lisp.Value
	for i := range int64(5000) {
		items = append(items, lisp.Int(i*i), lisp.Int(i))
	}
	table := lisp.HashTableOf(items)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for i := range int64(5000) {
				if got, _ := table.Get(lisp.Int(i * i)); got != lisp.Int(i) {
					t.Errorf("key %d has %v", i*i, got)
					return
				}
			}
		})
	}
	readers.Wait()
}

func TestFieldNamesMatchInAnyCase(t *testing.T) {
	table := lisp.HashTableOf([]lisp.Value{lisp.String("Total"), lisp.Int(1)})
	table.MatchFieldNames()
	table.Set(lisp.Symbol("total"), lisp.Int(2))
	if got, _ := table.Get(lisp.String("TOTAL")); got != lisp.Int(2) || table.Len() != 1 {
		t.Errorf("got %v in %v", got, table.Value())
	}
}
