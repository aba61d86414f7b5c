package shard

import "sync"

// MaxRows is the most rows that a column or a shard holds, so that a row's
// place fits a uint16.
const MaxRows = 1 << 16

// A Coding says how codes stand for values. Every coding keeps order: a
// greater code is a greater value.
type Coding uint8

// The codings. Their numbers are part of the file format.
const (
	Plain      Coding = iota // no codes: the values themselves
	Offset                   // Base + code
	Decimal                  // float64(Base+code) / 10^Scale
	Dictionary               // Dict[code]
)

func (c Coding) String() string { return [...]string{"plain", "offset", "decimal", "dictionary"}[c] }

// A Layout says which stored slot, a code or a plain value, each row has.
type Layout uint8

// The layouts. Their numbers are part of the file format.
const (
	Dense    Layout = iota // a slot for each row
	Constant               // one slot for all rows
	Sequence               // two slots, from which the rest follow by a fixed step
	Runs                   // a slot for each run of equal rows
	Sparse                 // a slot for each row that is not nil
)

func (l Layout) String() string {
	return [...]string{"dense", "constant", "sequence", "runs", "sparse"}[l]
}

// A Column is an immutable list of up to MaxRows values of one type, which
// goroutines may share. Nil rows read as code 0, or as the zero value in a
// plain column, and have their bit set in Nils. Callers must not change the
// slices that a column hands out.
type Column struct {
	typ    Type
	coding Coding
	layout Layout
	scale  uint8
	rows   int
	nils   Bitmap

	base    int64
	maxCode uint32
	dict    Vector

	// The slots are in codes, in values or, for encoded plain strings, in text.
	codes  Lanes
	values Vector
	text   packedStrings
	// marks holds the row of each slot: for Runs the last one, for Sparse the only one.
	marks []uint16

	statsOnce sync.Once
	stats     Stats
	asciiOnce sync.Once
	ascii     bool
}

// Type returns the type of the values.
func (c *Column) Type() Type { return c.typ }

// Len returns the number of rows.
func (c *Column) Len() int { return c.rows }

// Coding returns how codes stand for values.
func (c *Column) Coding() Coding { return c.coding }

// Layout returns how rows map to slots.
func (c *Column) Layout() Layout { return c.layout }

// Nils returns the nil rows: nil if there are none, and otherwise Words(Len()) words.
func (c *Column) Nils() Bitmap { return c.nils }

// Base returns what code 0 stands for in the Offset and Decimal codings.
func (c *Column) Base() int64 { return c.base }

// Scale returns the number of decimal places in the Decimal coding.
func (c *Column) Scale() int { return int(c.scale) }

// Power returns 10^Scale.
func (c *Column) Power() float64 { return powersOfTen[c.scale] }

// Dict returns the values of the Dictionary coding, strictly ascending, with
// neither nil, NaN nor -0.0 among them.
func (c *Column) Dict() *Vector { return &c.dict }

// MaxCode returns a bound on the codes. Every code up to it stands for a
// value, though perhaps for none that a row has.
func (c *Column) MaxCode() uint32 { return c.maxCode }

// Width returns the bytes in a lane of a coded column: 1, 2 or 4.
func (c *Column) Width() int { return laneWidth(uint64(c.maxCode)) }

// Value returns what a code stands for.
func (c *Column) Value(code uint32) Cell {
	switch c.coding {
	case Offset:
		return Cell{Type: c.typ, Int: c.base + int64(code)}
	case Decimal:
		return FloatCell(float64(c.base+int64(code)) / c.Power())
	default:
		return c.dict.Get(int(code))
	}
}

// Get returns the value of one row.
func (c *Column) Get(row int) Cell {
	if c.nils.Has(row) {
		return Cell{}
	}
	if c.typ.UsesInts() {
		return Cell{Type: c.typ, Int: c.intAt(row)}
	}
	slot := c.slotOf(row)
	switch {
	case c.coding != Plain:
		return c.Value(c.codes.At(slot))
	case c.text.ends != nil:
		return Cell{Type: c.typ, Str: c.text.at(slot)}
	}
	return c.values.Get(slot)
}

// slotOf returns the slot of a row that is not nil, outside a Sequence.
func (c *Column) slotOf(row int) int {
	switch c.layout {
	case Dense:
		return row
	case Constant:
		return 0
	default:
		return findMark(c.marks, row)
	}
}

// intAt returns the value of a row that is not nil, if the type uses integers.
func (c *Column) intAt(row int) int64 {
	if c.layout == Sequence {
		start, step := c.sequence()
		return c.base + start + step*int64(row)
	}
	switch slot := c.slotOf(row); c.coding {
	case Plain:
		return c.values.Ints[slot]
	case Dictionary:
		return c.dict.Ints[c.codes.At(slot)]
	default:
		return c.base + int64(c.codes.At(slot))
	}
}

// Bytes returns about how much memory the column takes.
func (c *Column) Bytes() int {
	return c.codes.Len()*c.Width() + c.values.Bytes() + c.dict.Bytes() +
		len(c.text.bytes) + 4*len(c.text.ends) + 2*len(c.marks) + 8*len(c.nils)
}

// Encoding names the coding and the layout for people, as in "offset8 runs".
func (c *Column) Encoding() string {
	if c.layout == Constant || c.layout == Sequence {
		return c.layout.String()
	}
	name := c.coding.String()
	if c.coding != Plain {
		name += [...]string{1: "8", 2: "16", 4: "32"}[c.Width()]
	}
	if c.layout != Dense {
		name += " " + c.layout.String()
	}
	return name
}
