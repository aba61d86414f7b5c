package shard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxColumns is the most columns that a table can have.
const MaxColumns = 1 << 15

// A Name identifies a stored table.
type Name struct{ Schema, Table string }

func (n Name) String() string { return n.Schema + "." + n.Table }

// Compare orders names by schema, and then by table.
func (n Name) Compare(other Name) int {
	return cmp.Or(cmp.Compare(n.Schema, other.Schema), cmp.Compare(n.Table, other.Table))
}

// A ColumnDef describes a column. The columns marked Key together form the
// table's key, and hold no nils.
type ColumnDef struct {
	Name    string
	Type    Type
	Key     bool
	NotNull bool
}

func (d *ColumnDef) required() bool { return d.Key || d.NotNull }

// A definition is what the versions of a table share between schema changes.
type definition struct {
	id        uint64 // 0 for a temporary table
	name      Name
	columns   []ColumnDef
	places    map[string]int // of the columns, by name
	key       []int
	keyName   string
	declared  []*index // the indexes that a user asked for
	advisor   *advisor
	budget    *budget
	drops     int // how many columns have been dropped, moving the others
	shardRows int
}

func newDefinition(columns []ColumnDef) (*definition, error) {
	if len(columns) == 0 || len(columns) > MaxColumns {
		return nil, fmt.Errorf("a table needs between 1 and %d columns, not %d", MaxColumns, len(columns))
	}
	def := &definition{columns: slices.Clone(columns), shardRows: MaxRows, advisor: new(advisor)}
	def.places = make(map[string]int, len(columns))
	for i, c := range columns {
		switch _, taken := def.places[c.Name]; {
		case c.Name == "":
			return nil, fmt.Errorf("column %d has no name", i+1)
		case taken:
			return nil, fmt.Errorf("there are two columns named %q", c.Name)
		case !c.Type.Valid():
			return nil, fmt.Errorf("column %q has no valid type", c.Name)
		case c.Key && c.Type == Any:
			return nil, fmt.Errorf("column %q has type any, which cannot be a key", c.Name)
		case c.Key:
			def.key = append(def.key, i)
		}
		def.places[c.Name] = i
	}
	if slices.ContainsFunc(columns, func(c ColumnDef) bool { return c.Name != strings.ToLower(c.Name) }) {
		def.addLowerCase()
	}
	def.keyName = "key " + def.newIndex(def.key).name
	return def, nil
}

// addLowerCase spares Lookup its search for the names that scripts write for a Go
// struct's fields. It takes only those that are ASCII, where folding is plain.
func (d *definition) addLowerCase() {
	spellings := map[string][]int{}
	for i, c := range d.columns {
		if strings.ContainsFunc(c.Name, func(r rune) bool { return r >= utf8.RuneSelf }) {
			return
		}
		lower := strings.ToLower(c.Name)
		spellings[lower] = append(spellings[lower], i)
	}
	for lower, places := range spellings {
		if len(places) == 1 {
			d.places[lower] = places[0]
		}
	}
}

// declaredColumns returns the columns of each index that a user asked for.
func (d *definition) declaredColumns() [][]int {
	var all [][]int
	for _, x := range d.declared {
		all = append(all, x.columns)
	}
	return all
}
