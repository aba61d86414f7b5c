package swiss

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAgreesWithBuiltinMap(t *testing.T) {
	t.Run("integer keys", func(t *testing.T) {
		checkAgainstBuiltin(t, new(Map[int, int]), func(n int) int { return n << 20 })
	})
	t.Run("string keys", func(t *testing.T) {
		checkAgainstBuiltin(t, new(Map[string, int]), strconv.Itoa)
	})
}

func checkAgainstBuiltin[K comparable](t *testing.T, got *Map[K, int], keyOf func(int) K) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	want := map[K]int{}
	for step := range 50_000 {
		key := keyOf(random.IntN(3000))
		wantValue, present := want[key]
		if value, ok := got.Get(key); value != wantValue || ok != present {
			t.Fatalf("step %d: Get(%v) = %d, %t; want %d, %t", step, key, value, ok, wantValue, present)
		}
		if random.IntN(3) == 0 {
			delete(want, key)
			if got.Delete(key) != present {
				t.Fatalf("step %d: Delete(%v) = %t", step, key, !present)
			}
		} else {
			want[key] = step
			got.Put(key, step)
		}
		if got.Len() != len(want) {
			t.Fatalf("step %d: Len() = %d, want %d", step, got.Len(), len(want))
		}
	}
	if !maps.Equal(maps.Collect(got.All), want) {
		t.Error("All yields other entries than the built-in map holds")
	}
}
