package persist_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/persist"
	"github.com/memlisp/memlisp/shard"
)

var version1Tables = shard.Options{ShardRows: 512}

func runVersion1(t *testing.T, db *shard.DB, forms string) {
	definitions, err := os.ReadFile("testdata/version1.scm")
	persist.Must(t, err)
	run(t, db, string(definitions)+forms)
}

func TestVersion1StillOpens(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "db")
	persist.Must(t, os.CopyFS(dir, os.DirFS("testdata/version1")))
	s := persist.MustOpen(t, dir, persist.Options{Notice: func(text string) { t.Error(text) }})
	want := shard.NewDB(version1Tables)
	runVersion1(t, want, `(first-run) (second-run) (last-run)`)
	if got := persist.MustDump(t, s.DB()); got != persist.MustDump(t, want) {
		t.Errorf("the database holds:\n%s", got)
	}

	if keyed, err := s.DB().Snapshot().Table(shard.Name{Schema: "v1", Table: "keyed"}).Image(); err != nil || keyed.Shards[0].Ordinals == nil {
		t.Errorf("no shard lists its ordinals: %v", err)
	}
	var found []string
	shapes := s.DB().Snapshot().Table(shard.Name{Schema: "v1", Table: "shapes"})
	for i := range shapes.Columns() {
		column, err := shapes.Shard(0).Column(i)
		persist.Must(t, err)
		found = append(found, column.Type().String(), column.Encoding(), column.Layout().String())
	}
	for wanted := range strings.FieldsSeq(`int float string bool date timestamp duration any
		plain offset8 offset16 offset32 decimal dictionary dense constant sequence runs sparse`) {
		if !strings.Contains(" "+strings.Join(found, " "), " "+wanted) {
			t.Errorf("no column is %s", wanted)
		}
	}

	runVersion1(t, s.DB(), `(test-error "repeated key" (insert "v1" 'keyed '(id part left) '((0 "a" 1))))
		(test 1 (insert "v1" 'keyed '(id part left) '((0 "c" 1))))`)
	persist.Must(t, s.Check(t.Context()))
}
