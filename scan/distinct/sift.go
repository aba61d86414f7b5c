package distinct

import (
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/scan/expr"
	"github.com/memlisp/memlisp/scan/group"
	"github.com/memlisp/memlisp/scan/relation"
	"github.com/memlisp/memlisp/shard"
)

const (
	// pieceSize is how many values a piece has when it ends, unless its table is paying off.
	pieceSize = 1<<16 - expr.BatchSize
	// largestTable is how many it has then.
	largestTable = 1 << 20
	// blindPieces is how many go without a table, before another one is tried.
	blindPieces = 15
)

// A sifter cuts a stretch of rows into pieces.
type sifter struct {
	run      *relation.Run
	hash     hash
	borrowed bool     // the strings take no memory of their own
	forgets  bool     // all keys fit the array of the index, and nobody will ask for them
	rest     []uint32 // the numbers of the rows that are still to come

	pieces []*piece
	*piece                // the last one
	index  group.IntIndex // of its words
	tails  []uint64       // of its strings
	blind  int            // how many more pieces go without the index
	held   int            // for it and the index

	nils              int
	blurred, collided bool

	dictionary *shard.Column
	byCode     []uint32 // places in the piece, plus one

	present            []uint16
	wordRoom           []int64
	floatRoom          []float64
	stringRoom         []string
	placeRoom, newRoom []uint32
	codeRoom, newCodes []uint32
}

// add takes the next batch.
func (f *sifter) add(t *lisp.Thread, v *expr.Vec) {
	if f.piece == nil || f.isFull() || f.typ != v.Type && f.typ != 0 && f.typ != shard.Any && v.Type != 0 {
		f.begin()
	}
	if f.typ == 0 {
		f.typ = v.Type
	}
	out := f.rest[:v.Len()]
	f.rest, f.rows = f.rest[len(out):], f.rows[:len(f.rows)+len(out)]
	var present expr.Mask
	present.Fill(len(out))
	before, text := f.len, 0
	if n := present.Without(&present, v.Nils).Count(); n == len(out) {
		f.number(v, nil, out)
	} else {
		f.nils += len(out) - n
		for i := range out {
			out[i] = ofNil
		}
		if n > 0 {
			some, places := kernel.Rows(present[:], n, 0, sized(&f.present, n+kernel.RowsSlack)), sized(&f.placeRoom, n)
			f.number(v, some, places)
			for i, row := range some {
				out[row] = places[i]
			}
		}
	}
	for i := before; !f.borrowed && i < len(f.strings); i++ {
		text += len(f.strings[i])
	}
	if grown := max(f.bytes()+f.index.Bytes()+8*cap(f.tails)-f.held, 0); grown+text > 0 {
		f.run.Hold(t, grown+text)
		f.held += grown
	}
}

// isFull reports whether the piece should end. If so, it decides whether the next has a table.
func (f *sifter) isFull() bool {
	if f.len < pieceSize || f.typ == shard.Any || !f.index.IsHashed() {
		return false
	}
	if f.blind > 0 {
		f.blind--
		return true
	}
	// The share of repeats so far tells how many values there are, and so whether the rest will be found.
	repeats := 1 - float64(f.len)/float64(max(f.index.Runs(), f.len))
	runsLeft := float64(len(f.rest)) * float64(f.index.Runs()) / float64(len(f.rows))
	if f.len < largestTable && runsLeft*repeats > 1.5*float64(f.len) {
		return false
	}
	if repeats < 1.0/3 {
		f.blind = blindPieces
	}
	return true
}

func (f *sifter) begin() {
	p := &piece{rows: f.rest[:0]}
	if last := f.piece; last != nil {
		if room := min(len(f.rest), pieceSize+expr.BatchSize); last.len >= pieceSize {
			p.words = make([]int64, 0, room)
			p.strings = make([]string, 0, min(room, cap(last.strings)))
		}
		if f.blind == 0 {
			f.index.Reset(min(last.len, pieceSize))
		}
		f.held = f.index.Bytes() + 8*cap(f.tails)
	}
	f.piece, f.pieces, f.tails, f.dictionary = p, append(f.pieces, p), f.tails[:0], nil
}
