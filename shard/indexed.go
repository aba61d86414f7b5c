package shard

import (
	"slices"
	"weak"
)

// An indexedShard is a shard with an order that is right for all but its loose
// rows: those patched in parts, and those of a tail beyond the order's size.
type indexedShard struct {
	*Shard
	order *order
	parts []*part // one for each column of the order
}

// open finds the order of s on the columns that leaves at most about loose rows
// loose. It reports false if the order has yet to be built.
func (x *indexedShard) open(s *Shard, columns []int, descending bool, loose int) (bool, error) {
	x.Shard, x.order, x.parts = s, nil, x.parts[:0]
	for _, column := range columns {
		p := s.parts[column]
		if err := p.source.ready(); err != nil {
			return false, err
		}
		if p.pending() > loose {
			p = &part{source: p.fold(s.rows)}
		}
		x.parts = append(x.parts, p)
	}
	for _, o := range x.parts[0].source.knownOrders() {
		if o.descending == descending && s.rows-o.size <= loose && slices.Equal(o.columns, columns) &&
			slices.EqualFunc(o.others, x.parts[1:], func(source weak.Pointer[Source], p *part) bool { return source.Value() == p.source }) {
			x.order = o
		}
	}
	return x.order != nil, nil
}

// ready is open that builds the order if need be.
func (x *indexedShard) ready(s *Shard, columns []int, descending bool, loose int) error {
	if ok, err := x.open(s, columns, descending, loose); ok || err != nil {
		return err
	}
	sources := make([]*Source, len(columns))
	for i, p := range x.parts {
		sources[i] = p.source
	}
	x.order = newOrder(columns, descending, sources, s.rows)
	// Of two builders at once, one may lose its order, and builds it again.
	orders := []*order{x.order}
	for _, o := range sources[0].knownOrders() {
		if o.descending != descending || !slices.Equal(o.columns, columns) {
			orders = append(orders, o)
		}
	}
	sources[0].orders.Store(&orders)
	return nil
}

func (s *Source) knownOrders() []*order {
	if orders := s.orders.Load(); orders != nil {
		return *orders
	}
	return nil
}

// dropOrders frees the orders that start with a column. Those still needed are built again.
func (t *Table) dropOrders(column int) {
	for _, s := range t.Shards() {
		p := s.parts[column]
		p.source.orders.Store(nil)
		if folded := p.folded.Load(); folded != nil {
			folded.orders.Store(nil)
		}
		s.dropHeads()
	}
}

func (s *Shard) dropHeads() {
	s.heads[0].Store(nil)
	s.heads[1].Store(nil)
}

// looseRows calls visit for each live loose row, perhaps more than once. Only
// patches in the first depth columns count.
func (x *indexedShard) looseRows(depth int, visit func(row int)) {
	live := func(row int) {
		if !x.deleted.has(row) {
			visit(row)
		}
	}
	for row := x.order.size; row < x.rows; row++ {
		live(row)
	}
	for _, p := range x.parts[:depth] {
		for place := range p.logged {
			live(int(p.log.rows[place]))
		}
		if p.patches != nil {
			for _, row := range p.patches.rows {
				live(int(row))
			}
		}
	}
}

// finds reports whether the probe finds a row as it is now.
func (x *indexedShard) finds(p probe, row int) bool {
	for i := range p {
		if p[i].locate(x.parts[i].get(row)) != 0 {
			return false
		}
	}
	return true
}

// has reports whether a row of the order is live in this version of the shard.
func (x *indexedShard) has(row int) bool { return row < x.rows && !x.deleted.has(row) }

// isPatched reports whether a row has moved from its place in the order.
func (x *indexedShard) isPatched(row int) bool {
	return slices.ContainsFunc(x.parts, func(p *part) bool {
		_, ok := p.patchOf(row)
		return ok
	})
}
