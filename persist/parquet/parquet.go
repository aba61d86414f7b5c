// Package parquet reads and writes Apache Parquet. It is a package apart so
// that only programs that ask for it link its library:
//
//	in := db.NewInterp(memlisp.WithFormat(parquet.Format()), memlisp.WithFS(data))
//
// Each column of each stretch of up to two million rows is decoded and encoded
// into shards by itself, so the work spreads over all cores and little is held
// beside the result.
package parquet

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/memlisp/memlisp/persist/exchange"
)

// Format returns the Parquet format.
func Format() exchange.Format { return exchange.Format{Name: "parquet", Read: read, Write: write} }

// typesKey names the file metadata that lists, by column, the types that
// Parquet has no word for.
const typesKey = "memlisp.types"

func damaged(name string, cause any) error {
	// The library refuses such a page, and has no error value for it.
	if strings.Contains(fmt.Sprint(cause), "DELTA_BINARY_PACKED: first value out of range") {
		return fmt.Errorf("%s has delta-encoded 32-bit unsigned integers of 2^31 or more, which cannot be read, or is damaged; "+
			"write that column with 64 bits or another encoding (%v)", name, cause)
	}
	return fmt.Errorf("%s is truncated or damaged, or is not Parquet: %v", name, cause)
}

// guard runs f, which decodes the named file. The library panics on some
// damaged files, and its assembly could read out of bounds.
func guard(name string, f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // for this goroutine only
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(name, cause)
		}
	}()
	return f()
}
