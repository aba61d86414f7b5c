package bind

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/shard"
)

// A copier moves a field of one plain type, or a pointer to it, between records and
// a vector. It stops at the first value that does not fit, and returns how many did.
type copier interface {
	suits(shard.Type) bool
	read(f *Field, records []unsafe.Pointer, out *shard.Vector) int
	write(f *Field, records []unsafe.Pointer, values *shard.Vector) int
}

// copierOf returns the copier for a field's type, or nil.
func copierOf(typ reflect.Type) copier {
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	switch typ {
	case timeType:
		return times{}
	case durationType:
		return nil
	}
	return copiers[typ.Kind()]
}

var copiers = map[reflect.Kind]copier{
	reflect.Int: integers[int]{}, reflect.Int8: integers[int8]{}, reflect.Int16: integers[int16]{},
	reflect.Int32: integers[int32]{}, reflect.Int64: integers[int64]{},
	reflect.Uint: integers[uint]{}, reflect.Uint8: integers[uint8]{}, reflect.Uint16: integers[uint16]{},
	reflect.Uint32: integers[uint32]{}, reflect.Uint64: integers[uint64]{},
	reflect.Float64: floats{}, reflect.String: texts{}, reflect.Bool: bools{},
}

// readAs appends the fields, converted, to values, which is the slice that out uses.
func readAs[F, V any](f *Field, records []unsafe.Pointer, out *shard.Vector, values *[]V, convert func(F) (V, bool)) int {
	indirect := f.Type.Kind() == reflect.Pointer
	for i, record := range records {
		field := unsafe.Add(record, f.Offset)
		if indirect {
			if field = *(*unsafe.Pointer)(field); field == nil {
				out.AppendNil()
				continue
			}
		}
		value, fits := convert(*(*F)(field))
		if !fits {
			return i
		}
		*values = append(*values, value)
	}
	return len(records)
}

// writeAs stores converted values in fields that hold zero.
func writeAs[F, V any](f *Field, records []unsafe.Pointer, nils shard.Bitmap, values []V, convert func(V) (F, bool)) int {
	indirect := f.Type.Kind() == reflect.Pointer
	for i, record := range records {
		field := unsafe.Add(record, f.Offset)
		switch value, fits := convert(values[i]); {
		case nils.Has(i) && indirect:
		case nils.Has(i) || !fits:
			return i
		case indirect:
			*(**F)(field) = new(value)
		default:
			*(*F)(field) = value
		}
	}
	return len(records)
}

func same[T any](x T) (T, bool) { return x, true }

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

func resize[To, From integer](x From) (To, bool) {
	return To(x), From(To(x)) == x && (x < 0) == (To(x) < 0)
}

type integers[F integer] struct{}

func (integers[F]) suits(t shard.Type) bool { return t == shard.Int }

func (integers[F]) read(f *Field, records []unsafe.Pointer, out *shard.Vector) int {
	return readAs(f, records, out, &out.Ints, resize[int64, F])
}

func (integers[F]) write(f *Field, records []unsafe.Pointer, values *shard.Vector) int {
	return writeAs(f, records, values.Nils, values.Ints, resize[F, int64])
}

type floats struct{}

func (floats) suits(t shard.Type) bool { return t == shard.Float }

func (floats) read(f *Field, records []unsafe.Pointer, out *shard.Vector) int {
	return readAs(f, records, out, &out.Floats, same[float64])
}

func (floats) write(f *Field, records []unsafe.Pointer, values *shard.Vector) int {
	return writeAs(f, records, values.Nils, values.Floats, same[float64])
}

type texts struct{}

func (texts) suits(t shard.Type) bool { return t == shard.String }

func (texts) read(f *Field, records []unsafe.Pointer, out *shard.Vector) int {
	return readAs(f, records, out, &out.Strings, same[string])
}

func (texts) write(f *Field, records []unsafe.Pointer, values *shard.Vector) int {
	return writeAs(f, records, values.Nils, values.Strings, same[string])
}

type bools struct{}

func (bools) read(f *Field, records []unsafe.Pointer, out *shard.Vector) int {
	return readAs(f, records, out, &out.Ints, func(x bool) (int64, bool) {
		if x {
			return 1, true
		}
		return 0, true
	})
}

func (bools) write(f *Field, records []unsafe.Pointer, values *shard.Vector) int {
	return writeAs(f, records, values.Nils, values.Ints, func(x int64) (bool, bool) { return x != 0, true })
}

func (bools) suits(t shard.Type) bool { return t == shard.Bool }

type times struct{}

func (times) suits(t shard.Type) bool { return t == shard.Timestamp || t == shard.Date }

func (times) read(f *Field, records []unsafe.Pointer, out *shard.Vector) int {
	return readAs(f, records, out, &out.Ints, func(x time.Time) (int64, bool) {
		stamp, fits := calendar.FromTime(x)
		if fits = fits && x.Nanosecond()%int(time.Microsecond) == 0; out.Type == shard.Date {
			return int64(stamp.Date()), fits && stamp.TimeOfDay() == 0
		}
		return int64(stamp), fits
	})
}

func (times) write(f *Field, records []unsafe.Pointer, values *shard.Vector) int {
	return writeAs(f, records, values.Nils, values.Ints, func(x int64) (time.Time, bool) {
		if values.Type == shard.Date {
			return calendar.Date(x).Timestamp().Time(), true
		}
		return calendar.Timestamp(x).Time(), true
	})
}
