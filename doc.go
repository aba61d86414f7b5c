// Package memlisp embeds a fast Scheme, with a column store inside, in a Go program.
//
// A [DB] holds tables, in memory or in a directory, and goroutines may share it.
// An [Interp] holds one script's variables; it is cheap to make, and one
// goroutine may use it at a time. A [Program] is source that has been compiled
// once, for any number of interpreters to run.
//
//	db, err := memlisp.Open("")
//	in := db.NewInterp(memlisp.WithStepLimit(1_000_000))
//	err = in.Define("vat", func(net float64) float64 { return net * 1.19 })
//	v, err := in.Eval(ctx, `(vat 100)`)
//	total, err := memlisp.As[float64](v)
//
// # What a script can do
//
// A new interpreter is closed: it reaches the tables of its database and the
// values that the host defines, and no file, stream or environment variable. It
// cannot exit, and it may hold 1 GiB. Each [Option] lends it more or limits it
// further. Cancelling the context stops any run. A script cannot catch that, nor
// an exceeded limit, and the interpreter works afterwards.
//
// # Values
//
// Go values are copied in and out. A conversion that would change a value is an
// error, and so is circular data.
//
//	Go                        Scheme
//	nil, a nil pointer        nil
//	bool, string              boolean, string (to Go also a symbol or character)
//	integers, big.Int         integer
//	float32, float64          float
//	time.Time                 timestamp in UTC (to Go also a date)
//	time.Duration             duration
//	[]byte                    bytevector
//	slice, array              list (to Go also a vector, or several values)
//	map, struct               hash table (to Go also a record or a list of keys and values)
//	function                  procedure
//	Value                     itself, not copied
//
// Times and durations are whole microseconds: truncate what comes from
// [time.Now]. The exported fields of a struct go by their names, in any letter
// case, or by a tag: `lisp:"name"`, `lisp:"name,key"` for the key of a table, or
// `lisp:"-"` to leave one out.
//
// # Tables
//
// [Insert] and [Upsert] write slices of structs, and [Rows] reads a table back.
// Readers see a snapshot and never wait; writers take turns.
package memlisp
