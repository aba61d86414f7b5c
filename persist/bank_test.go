package persist

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memlisp/memlisp/shard"
)

// The bank moves money between accounts, and opens and closes them. Account 0
// holds no money: it counts the transactions.
const (
	bankVariable = "MEMLISP_TEST_BANK"
	bankTotal    = 40_000
)

var (
	accounts    = shard.Name{Schema: "bank", Table: "accounts"}
	bankOptions = Options{Tables: shard.Options{ShardRows: 16}, logLimit: 2000}
)

func ints(values ...int64) shard.Vector { return shard.Vector{Type: shard.Int, Ints: values} }

func setBalance(tx *shard.Txn, id, balance int64) error {
	return tx.Upsert(tx.Snapshot().Table(accounts), []int{0, 1}, []shard.Vector{ints(id), ints(balance)})
}

func createBank(tx *shard.Txn) error {
	_, err := tx.CreateTable(accounts, []shard.ColumnDef{{Name: "id", Type: shard.Int, Key: true}, {Name: "balance", Type: shard.Int}})
	return errors.Join(err, setBalance(tx, 0, 0), setBalance(tx, 1, bankTotal))
}

type account struct {
	shard.Position
	id, balance int64
}

// audit reads the accounts, and fails unless they add up.
func audit(snapshot *shard.Snapshot) (transactions int64, all []account, err error) {
	var total int64
	for _, at := range liveRows(snapshot.Table(accounts)) {
		id, idErr := at.Shard.Get(0, at.Row)
		balance, balanceErr := at.Shard.Get(1, at.Row)
		if err := errors.Join(idErr, balanceErr); err != nil {
			return 0, nil, err
		}
		if id.Int == 0 {
			transactions = balance.Int
		} else {
			all, total = append(all, account{at, id.Int, balance.Int}), total+balance.Int
		}
	}
	if total != bankTotal {
		return 0, nil, fmt.Errorf("after %d transactions the total is %d", transactions, total)
	}
	return transactions, all, nil
}

// transfer commits one transaction and returns its number.
func transfer(db *shard.DB) (number int64, err error) {
	err = transact(context.Background(), db, func(tx *shard.Txn) error {
		before, all, err := audit(tx.Snapshot())
		if err != nil {
			return err
		}
		number = before + 1
		rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		from, to := all[0], account{id: number + 1}
		if len(all) > rand.IntN(100)+1 {
			to = all[1]
		}
		amount := rand.Int64N(from.balance + 1)
		if rand.IntN(3) == 0 {
			amount = from.balance
			_, err = tx.Delete(tx.Snapshot().Table(accounts), from.Shard, []uint16{uint16(from.Row)})
		} else {
			err = setBalance(tx, from.id, from.balance-amount)
		}
		return errors.Join(err, setBalance(tx, to.id, to.balance+amount), setBalance(tx, 0, number))
	})
	return number, err
}

func openBank(tb testing.TB, dir string, options Options) *Store {
	tb.Helper()
	s := mustOpen(tb, dir, options)
	must(tb, transact(tb.Context(), s.DB(), createBank))
	return s
}

// runBank is the child process. It prints the number of each transaction that
// has returned, until it is killed or its parent is gone.
func runBank(dir string) {
	s, err := Open(dir, bankOptions)
	if err != nil {
		log.Fatal(err)
	}
	for range 4 {
		go func() {
			for {
				number, err := transfer(s.DB())
				if err != nil {
					log.Fatal(err)
				}
				fmt.Println(number)
			}
		}()
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}

func TestKilledBankKeepsItsTotal(t *testing.T) {
	dir := t.TempDir()
	must(t, openBank(t, dir, bankOptions).Close())
	var acknowledged int64
	kills := 100
	if raceDetector {
		kills = 20
	}
	for round := range kills {
		acknowledged = max(acknowledged, killBank(t, dir, round%4 > 0))
		// The copy leaves recovery to the next child, to be killed in turn.
		copied := filepath.Join(t.TempDir(), "copy")
		must(t, os.CopyFS(copied, os.DirFS(dir)))
		s := mustOpen(t, copied, bankOptions)
		transactions, _, err := audit(s.DB().Snapshot())
		must(t, errors.Join(err, s.Close()))
		if transactions < acknowledged {
			t.Fatalf("kill %d: %d transactions had returned, and %d are left", round, acknowledged, transactions)
		}
	}
	t.Logf("%d transactions", acknowledged)
}

// killBank starts a bank and kills it, after its first commit or while it starts.
func killBank(t *testing.T, dir string, letCommit bool) (acknowledged int64) {
	child := exec.Command(os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), bankVariable+"="+dir), os.Stderr
	_, inErr := child.StdinPipe()
	out, outErr := child.StdoutPipe()
	must(t, errors.Join(inErr, outErr, child.Start()))
	lines := bufio.NewReader(out)
	next := func() bool {
		line, err := lines.ReadString('\n')
		if err == nil {
			number, _ := strconv.ParseInt(line[:len(line)-1], 10, 64)
			acknowledged = max(acknowledged, number)
		}
		return err == nil
	}
	if letCommit {
		if !next() {
			t.Error("the bank ended by itself")
		} else if _, err := Open(dir, Options{}); !errors.Is(err, ErrLocked) {
			t.Errorf("opening another process's database: %v", err)
		}
	}
	time.Sleep(rand.N(10 * time.Millisecond))
	must(t, child.Process.Kill())
	for next() {
		continue
	}
	_ = child.Wait() // says that it was killed
	return acknowledged
}

func TestWritersReadersAndCheckpointsTogether(t *testing.T) {
	const writerCount, each = 8, 150
	dir := t.TempDir()
	s := openBank(t, dir, bankOptions)
	for range 200 {
		_, err := transfer(s.DB())
		must(t, err)
	}
	must(t, s.Close())
	s = mustOpen(t, dir, bankOptions) // so that columns are first read under load
	firstCheckpoint := s.saved.Load().number

	var writing, reading sync.WaitGroup
	var finished atomic.Bool
	repeat := func(work func() error) {
		reading.Go(func() {
			for !finished.Load() {
				if err := work(); err != nil {
					t.Error(err)
					return
				}
				time.Sleep(100 * time.Microsecond)
			}
		})
	}
	for range 2 {
		var seen int64
		repeat(func() error {
			transactions, _, err := audit(s.DB().Snapshot())
			if err == nil && transactions < seen {
				err = fmt.Errorf("saw transaction %d after %d", transactions, seen)
			}
			seen = transactions
			return err
		})
	}
	repeat(func() error { return s.Check(t.Context()) })
	repeat(func() error {
		dir := t.TempDir()
		if err := s.Backup(t.Context(), dir); err != nil {
			return err
		}
		backup, err := Open(dir, Options{})
		if err != nil {
			return err
		}
		_, _, err = audit(backup.DB().Snapshot())
		return errors.Join(err, backup.Close())
	})
	for range writerCount {
		writing.Go(func() {
			for range each {
				if _, err := transfer(s.DB()); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	writing.Wait()
	finished.Store(true)
	reading.Wait()

	if checkpoints := s.saved.Load().number - firstCheckpoint; checkpoints < 5 {
		t.Errorf("only %d checkpoints ran", checkpoints)
	}
	must(t, s.Close())
	transactions, _, err := audit(mustOpen(t, dir, bankOptions).DB().Snapshot())
	if want := int64(200 + writerCount*each); err != nil || transactions != want {
		t.Errorf("%d transactions of %d are left: %v", transactions, want, err)
	}
}
