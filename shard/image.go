package shard

import (
	"errors"
	"fmt"
)

// A TableImage is everything that a checkpoint has to keep of a table.
type TableImage struct {
	ID, Version uint64
	Name        Name
	Columns     []ColumnDef
	Indexes     [][]int
	NextOrdinal int64
	// KeysAscend says that the keys ascend in row order, and need no index.
	KeysAscend bool
	Shards     []ShardImage
}

// A ShardImage is a shard with its patches folded in.
type ShardImage struct { //nolint:revive // it pairs with TableImage
	Rows int
	// Row i has the ordinal FirstOrdinal+i, unless Ordinals lists them.
	FirstOrdinal int64
	Ordinals     *Column
	Deleted      Bitmap
	// A column that has not changed keeps its Source from one image to the next.
	Columns []*Source
}

// Image returns the table's image. It loads only columns that have patches.
func (t *Table) Image() (TableImage, error) {
	image := TableImage{
		ID: t.def.id, Version: t.version, Name: t.def.name, Columns: t.def.columns,
		Indexes: t.def.declaredColumns(), NextOrdinal: t.next, KeysAscend: t.keys == nil,
	}
	for _, s := range t.Shards() {
		si, err := s.image()
		if err != nil {
			return TableImage{}, err
		}
		image.Shards = append(image.Shards, si)
	}
	return image, nil
}

func (s *Shard) image() (ShardImage, error) {
	image := ShardImage{Rows: s.rows, FirstOrdinal: s.first, Ordinals: s.ordinals, Deleted: s.Deleted()}
	for _, p := range s.parts {
		source := p.source
		if source.tail != nil {
			source = NewSource(Encode(p.vector(s.rows, new(Scratch))))
		} else if p.patched() {
			if err := source.ready(); err != nil {
				return ShardImage{}, err
			}
			source = p.fold(s.rows)
		}
		image.Columns = append(image.Columns, source)
	}
	return image, nil
}

func shardsOf(images []ShardImage) ([]*Shard, error) {
	shards := make([]*Shard, len(images))
	for i, image := range images {
		if image.Rows < 1 || image.Rows > MaxRows {
			return nil, fmt.Errorf("a shard has %d rows", image.Rows)
		}
		s := &Shard{rows: image.Rows, first: image.FirstOrdinal, ordinals: image.Ordinals, deleted: deletionsOf(image.Deleted.fitted(image.Rows))}
		if o := s.ordinals; o != nil && (o.typ != Int || o.rows != s.rows || o.nils != nil || o.Get(0) != IntCell(s.first)) {
			return nil, errors.New("a shard's ordinals do not match its rows")
		}
		for _, source := range image.Columns {
			s.parts = append(s.parts, &part{source: source})
		}
		shards[i] = s
	}
	return shards, nil
}

// Restore returns a database with the tables of a snapshot of the given version.
func Restore(options Options, version uint64, images []TableImage) (*DB, error) {
	db := NewDB(options)
	tables := make([]*Table, len(images))
	for i := range images {
		var err error
		if tables[i], err = db.restoreTable(&images[i]); err != nil {
			return nil, fmt.Errorf("table %s: %w", images[i].Name, err)
		}
	}
	db.head, db.clock = snapshotOf(version, tables), version
	db.published.Store(db.head)
	return db, nil
}

func (db *DB) restoreTable(image *TableImage) (*Table, error) {
	def, err := db.define(image.ID, image.Name, image.Columns, image.Indexes)
	if err != nil {
		return nil, err
	}
	shards, err := shardsOf(image.Shards)
	if err != nil {
		return nil, err
	}
	t := &Table{def: def, version: image.Version, shards: listOf(shards)}
	for _, s := range shards {
		if s.first < t.next || s.Live() == 0 {
			return nil, errors.New("a shard is out of order or empty")
		}
		t.live, t.next = t.live+s.Live(), s.Ordinal(s.rows-1)+1
	}
	if image.NextOrdinal < t.next {
		return nil, errors.New("the next ordinal is already in use")
	}
	t.next = image.NextOrdinal
	if !image.KeysAscend && def.key != nil {
		t.forgetKeys()
	}
	return t, t.checkShards(shards)
}
