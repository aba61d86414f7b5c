package parquet

import (
	"context"
	"fmt"
	"strings"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/persist/files"
	"github.com/memlisp/memlisp/shard"
)

// A file is the footer of one input. It keeps no file open.
type file struct {
	*files.Input
	groups []pq.RowGroup
	meta   *format.FileMetaData
	roots  []*node
}

// A node is a column or a part of a nested one.
type node struct {
	*pq.Column
	leaf     // for a group, only typ is set
	shape    shape
	children []*node
	// leaves are the places, among the file's column chunks, of those beneath the node.
	firstLeaf, endLeaf int
}

type shape uint8

const (
	asStruct shape = iota
	asList
	asMap
)

func (n *node) isFlat() bool { return n.Leaf() && !n.Repeated() }

// cellType returns the usual type of a whole column.
func (n *node) cellType() shard.Type {
	if n.isFlat() {
		return n.typ
	}
	return shard.Any
}

func openFile(ctx context.Context, in *files.Input) (*file, error) {
	content, size, err := in.OpenAt(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	f := &file{Input: in}
	return f, guard(in.Name, func() error {
		footer, err := pq.OpenFile(content, size, pq.SkipPageIndex(true), pq.SkipBloomFilters(true))
		if err != nil {
			return damaged(in.Name, err)
		}
		f.groups, f.meta = footer.RowGroups(), footer.Metadata()
		own, _ := footer.Lookup(typesKey)
		ownTypes := strings.Fields(own)
		s := schemaWalk{elements: f.meta.Schema[1:]}
		for i, column := range footer.Root().Columns() {
			var ownType shard.Type
			if i < len(ownTypes) {
				ownType, _ = shard.ParseType(ownTypes[i])
			}
			f.roots = append(f.roots, s.node(column, ownType))
		}
		return f.checkCounts(size)
	})
}

// checkCounts compares the footer's numbers with each other, before any of them
// decides how much memory is taken.
func (f *file) checkCounts(size int64) error {
	var rows int64
	for _, group := range f.meta.RowGroups {
		if rows += group.NumRows; group.NumRows < 0 {
			return damaged(f.Name, "a row group has a negative size")
		}
		if len(f.roots) > 0 && len(group.Columns) != f.roots[len(f.roots)-1].endLeaf {
			return damaged(f.Name, "a row group does not have the file's columns")
		}
		for _, chunk := range group.Columns {
			if m := &chunk.MetaData; m.TotalCompressedSize < 0 || m.TotalCompressedSize > size || m.NumValues < group.NumRows {
				return damaged(f.Name, "a column does not fit its row group")
			}
		}
	}
	if rows != f.meta.NumRows {
		return damaged(f.Name, fmt.Sprintf("its footer counts %d rows, and its row groups %d", f.meta.NumRows, rows))
	}
	return nil
}

// A schemaWalk pairs the library's columns with the footer's elements, which
// alone have every annotation. Both are in depth-first order.
type schemaWalk struct {
	elements []format.SchemaElement
	leaves   int
}

func (s *schemaWalk) node(column *pq.Column, own shard.Type) *node {
	if column.Depth() > datum.MaxDepth/2 {
		panic("its columns are nested too deeply")
	}
	element := &s.elements[0]
	s.elements = s.elements[1:]
	n := &node{Column: column, firstLeaf: s.leaves}
	if column.Leaf() {
		n.leaf = leafOf(column, element, own)
		s.leaves++
	}
	for _, child := range column.Columns() {
		n.children = append(n.children, s.node(child, 0))
	}
	if n.endLeaf = s.leaves; n.endLeaf == n.firstLeaf {
		panic(fmt.Sprintf("the group %q has no columns", column.Name()))
	}
	if len(n.children) == 1 && n.children[0].Repeated() {
		n.shape = shapeOf(element, len(n.children[0].children))
	}
	return n
}

func shapeOf(element *format.SchemaElement, grandchildren int) shape {
	converted := func(t deprecated.ConvertedType) bool {
		return element.ConvertedType.Valid && element.ConvertedType.V == t
	}
	_, isList := element.LogicalType.Value.(*format.ListType)
	_, isMap := element.LogicalType.Value.(*format.MapType)
	isMap = isMap || converted(deprecated.Map) || converted(deprecated.MapKeyValue)
	switch {
	case isMap && grandchildren == 2:
		return asMap
	case isMap || isList || converted(deprecated.List):
		return asList
	}
	return asStruct
}
