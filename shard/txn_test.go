package shard

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// TestWritersLoseNothing has writers move amounts between rows, add rows and
// replace rows, while readers check the total by every path.
func TestWritersLoseNothing(t *testing.T) {
	const rows, writers, turns = 500, 8, 300
	shared := newFixture(t, Options{ShardRows: 64}, rows, func(i int) [3]int64 { return [3]int64{int64(i), 100, 0} })
	var done atomic.Bool
	var writing, reading sync.WaitGroup
	for w := range writers {
		writing.Go(func() {
			f, r := &fixture{TB: t, db: shared.db}, rand.New(rand.NewPCG(uint64(w), 0))
			for turn := range turns {
				from, to := 1+r.Int64N(rows/2-1), rows/2+r.Int64N(rows/2)
				f.write(func(tx *Txn, t *Table) error {
					return errors.Join(
						f.set(tx, t, 0, 2, f.get(t, 0, 2)+1),
						f.set(tx, t, from, 1, f.get(t, from, 1)-5),
						f.remove(tx, t, to), insertRow(tx, t, [3]int64{to, f.get(t, to, 1) + 5, 0}),
						insertRow(tx, t, [3]int64{int64(-1 - w*turns - turn), 0, 0}))
				})
				runtime.Gosched()
			}
		})
	}
	for range 2 {
		reading.Go(func() {
			for f := (&fixture{TB: t, db: shared.db}); !done.Load(); {
				checkTotal(f, rows, 100*rows)
			}
		})
	}
	writing.Wait()
	done.Store(true)
	reading.Wait()
	if got := shared.get(shared.table(), 0, 2); got != writers*turns || shared.table().Len() != rows+writers*turns {
		t.Errorf("the counter is %d, in %d rows", got, shared.table().Len())
	}
}

func checkTotal(f *fixture, keys int, want int64) {
	t := f.table()
	var byKey, byShard, inOrder int64
	for id := range int64(keys) {
		byKey += f.get(t, id, 1)
	}
	for _, s := range t.Shards() {
		c, err := s.Column(1)
		f.must(err)
		for _, v := range c.Gather(s.liveRows(), new(Scratch)).Ints {
			byShard += v
		}
	}
	if o := t.Ordered(context.Background(), new(Condition), 1, true); o == nil {
		inOrder = want
	} else {
		for p, ok := o.Next(); ok; p, ok = o.Next() {
			inOrder += p.Shard.parts[1].get(p.Row).Int
		}
	}
	f.scan(t, Equal(1, IntCell(85)))
	_, err := t.Image()
	f.must(err)
	if byKey != want || byShard != want || inOrder != want {
		f.Errorf("a snapshot sums to %d by key, %d by shard and %d in order, want %d", byKey, byShard, inOrder, want)
	}
}

func heapBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryStaysBounded(t *testing.T) {
	for name, test := range map[string]struct {
		writes int
		write  func(f *fixture, tx *Txn, t *Table, i int64) error
	}{
		"updating one row": {1_000_000, func(f *fixture, tx *Txn, t *Table, i int64) error { return f.set(tx, t, 7, 1, i) }},
		"replacing one row": {100_000, func(f *fixture, tx *Txn, t *Table, i int64) error {
			return errors.Join(f.remove(tx, t, 7), insertRow(tx, t, [3]int64{7, i, 0}))
		}},
		"a queue": {100_000, func(f *fixture, tx *Txn, t *Table, i int64) error {
			return errors.Join(f.remove(tx, t, i), insertRow(tx, t, [3]int64{i + 20_000, i, 0}))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, Options{}, 20_000, countingKeys)
			before := heapBytes()
			for i := range int64(test.writes) {
				f.write(func(tx *Txn, t *Table) error { return test.write(f, tx, t, i) })
			}
			if grown := heapBytes() - before; grown > 1<<20 || f.table().NumShards() > maxSmallShards+1 {
				t.Errorf("the heap grew by %d bytes, to %d shards", grown, f.table().NumShards())
			}
		})
	}
}

func TestCancellationEndsTheWait(t *testing.T) {
	f := newFixture(t, Options{}, 1, countingKeys)
	f.write(func(*Txn, *Table) error {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := f.db.Begin(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		return nil
	})
	f.db.Close()
	if _, err := f.db.Begin(t.Context()); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}

// A slowJournal finishes its syncs when it is told to.
type slowJournal struct {
	appended chan struct{}
	synced   chan struct{}
	err      error
}

func (j *slowJournal) Append(context.Context, *Commit) (func() error, error) {
	j.appended <- struct{}{}
	return func() error { <-j.synced; return j.err }, nil
}

func TestReadersSeeOnlyDurableCommits(t *testing.T) {
	for _, failure := range []error{nil, errors.New("disk full")} {
		f := newFixture(t, Options{}, 1, countingKeys)
		j := &slowJournal{make(chan struct{}), make(chan struct{}), failure}
		f.db.SetJournal(j)
		results := make(chan error)
		for range 2 {
			go func() {
				results <- f.try(func(tx *Txn, t *Table) error { return insertRow(tx, t, countingKeys(t.Len())) })
			}()
			<-j.appended
		}
		go func() { results <- f.try(func(*Txn, *Table) error { return nil }) }()
		if got := f.table().Len(); got != 1 {
			t.Errorf("a reader sees %d rows before the sync", got)
		}
		close(j.synced)
		for range 3 {
			if err := <-results; !errors.Is(err, failure) {
				t.Errorf("a commit gives %v, want %v", err, failure)
			}
		}
		if got := f.table().Len(); got != map[bool]int{true: 3, false: 1}[failure == nil] {
			t.Errorf("a reader sees %d rows after a sync that gave %v", got, failure)
		}
	}
}

func TestVersionsAreNeverUsedAgain(t *testing.T) {
	f, seen := newFixture(t, Options{}, 1, countingKeys), map[uint64]bool{}
	for range 3 {
		_ = f.try(func(tx *Txn, table *Table) error {
			f.must(f.set(tx, table, 0, 1, 5))
			seen[tx.Snapshot().Table(tableName).Version()] = true
			return errors.New("roll back")
		})
	}
	if len(seen) != 3 || seen[f.table().Version()] {
		t.Errorf("the versions were %v", seen)
	}
}

func TestKeysMayCollideWithinAStatement(t *testing.T) {
	f := newFixture(t, Options{ShardRows: 2}, 5, countingKeys)
	f.write(func(tx *Txn, t *Table) error {
		for id := range int64(5) {
			f.must(f.set(tx, t, id, 0, id+1))
		}
		return nil
	})
	f.find(f.table(), 5)
	err := f.try(func(tx *Txn, t *Table) error { return f.set(tx, t, 1, 0, 4) })
	if !errors.Is(err, ErrRepeatedKey) || !strings.Contains(err.Error(), "id = 4") {
		t.Errorf("got %v", err)
	}
	f.find(f.table(), 1)
}

func TestWritesToWhatWasDropped(t *testing.T) {
	for want, drop := range map[string]func(*Txn, *Table) error{
		"table shop.t was dropped":       (*Txn).DropTable,
		"a column of shop.t was dropped": func(tx *Txn, t *Table) error { return tx.DropColumn(t, 1) },
	} {
		f := newFixture(t, Options{}, 1, countingKeys)
		err := f.try(func(tx *Txn, t *Table) error { return errors.Join(drop(tx, t), f.set(tx, t, 0, 1, 5)) })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLargeInsertsBecomeShards(t *testing.T) {
	f := newFixture(t, Options{}, 3, countingKeys)
	ids := vectorOf(Int, 70_000, func(i int) Cell { return IntCell(int64(100_000 - i)) })
	f.write(func(tx *Txn, t *Table) error { return tx.Insert(t, []int{0}, []Vector{ids}) })
	if info, err := f.table().Describe(1); err != nil || info.Nils != 70_000 || info.Bytes > 10_000 {
		t.Errorf("got %+v, %v", info, err)
	}
	err := f.try(func(tx *Txn, t *Table) error {
		ids := vectorOf(Int, 70_000, func(i int) Cell { return IntCell(int64(169_999 - i)) })
		return tx.Insert(t, []int{0}, []Vector{ids})
	})
	if want := "row 70000: repeated key id = 100000 in shop.t"; err == nil || err.Error() != want || f.table().Len() != 70_003 {
		t.Errorf("got %v and %d rows, want %q", err, f.table().Len(), want)
	}
}

func TestSingleInsertsEndInFullShards(t *testing.T) {
	f := newFixture(t, Options{}, 0, countingKeys)
	for i := range 2*MaxRows + 1 {
		f.write(func(tx *Txn, t *Table) error { return insertRow(tx, t, countingKeys(i)) })
	}
	if table := f.table(); table.NumShards() != 3 || table.Bytes() > 4*table.Len() {
		t.Errorf("%d shards take %d bytes", table.NumShards(), table.Bytes())
	}
}

func TestAFailedLoadIsTriedAgain(t *testing.T) {
	image, err := newFixture(t, Options{}, 10, countingKeys).table().Image()
	if err != nil {
		t.Fatal(err)
	}
	source, failure := image.Shards[0].Columns[1], errors.New("unreadable")
	next := failure
	image.Shards[0].Columns[1] = LazySource(Int, 10, *source.Stats(), func() (*Column, error) { return source.view(10), next })
	db, err := Restore(Options{}, image.Version, []TableImage{image})
	if err != nil {
		t.Fatal(err)
	}
	s := db.Snapshot().Table(tableName).Shard(0)
	if _, err := s.Get(1, 3); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	err = db.Transact(t.Context(), func(tx *Txn) error {
		_, err := tx.Update(tx.Snapshot().Table(tableName), s, []uint16{3}, []int{1}, []Vector{ints(5)})
		return err
	})
	if !errors.Is(err, failure) {
		t.Errorf("an update gives %v", err)
	}
	next = nil
	if got, err := s.Get(1, 3); err != nil || got.Int != countingKeys(3)[1] {
		t.Errorf("got %v, %v", got, err)
	}
}
