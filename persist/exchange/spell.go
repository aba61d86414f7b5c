package exchange

import (
	"errors"
	"math"
	"strconv"

	"github.com/memlisp/memlisp/internal/calendar"
	"github.com/memlisp/memlisp/internal/datum"
	"github.com/memlisp/memlisp/persist/tagged"
	"github.com/memlisp/memlisp/shard"
)

// ErrNotUTF8 is the cause of a CellError about a string.
var ErrNotUTF8 = errors.New("the string is not UTF-8")

// AppendScalar appends a value that is neither nil, a string nor any, in the
// spelling that reads back as the same value.
func AppendScalar(b []byte, c shard.Cell) []byte {
	switch c.Type {
	case shard.Float:
		return appendFloat(b, c.Float)
	case shard.Bool:
		return strconv.AppendBool(b, c.Int != 0)
	case shard.Date:
		return calendar.Date(c.Int).Append(b)
	case shard.Timestamp:
		return calendar.Timestamp(c.Int).Append(b)
	case shard.Duration:
		return calendar.Duration{Micros: c.Int}.Append(b)
	default:
		return strconv.AppendInt(b, c.Int, 10)
	}
}

func appendFloat(b []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(b, "NaN"...)
	case math.IsInf(f, 1):
		return append(b, "Infinity"...)
	case math.IsInf(f, -1):
		return append(b, "-Infinity"...)
	}
	return datum.AppendJSONFloat(b, f)
}

// AppendAny appends an any cell as JSON.
func (r *Request) AppendAny(b []byte, cell string) ([]byte, error) {
	if r.PlainJSON {
		return datum.AppendJSON(b, cell)
	}
	return tagged.AppendJSON(b, cell)
}
