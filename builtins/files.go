package builtins

import (
	"errors"
	"slices"

	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/persist/files"
	"github.com/memlisp/memlisp/shard"
)

const (
	readEffects  = lisp.Shared | lisp.Fresh
	loadEffects  = lisp.Shared | lisp.ReadsTables | lisp.WritesTables
	writeEffects = lisp.Shared | lisp.ReadsTables
)

var fileBuiltins = []lisp.Builtin{
	{
		Name: "read-csv", Params: "path option ...", Effects: readEffects, Fn: csvFiles.read,
		Doc: `Returns a CSV file, a glob of them or "-" as a temporary table, with types taken from whole columns. ` +
			"Each option is a name and a value: separator, header, skip, types, nulls, date-format, decimal, encoding, keep-blank-rows, escape-formulas.",
	},
	{
		Name: "read-jsonl", Params: "path option ...", Effects: readEffects, Fn: jsonlFiles.read,
		Doc: "Returns a file of JSON objects, one a line or all in one array, as a temporary table. Options: types, nulls, date-format, encoding.",
	},
	{
		Name: "read-parquet", Params: "path option ...", Effects: readEffects, Fn: parquetFiles.read,
		Doc: "Returns a Parquet file, or a glob of them, as a temporary table. Option: types.",
	},
	{
		Name: "load-csv", Params: "schema table path option ...", Effects: loadEffects, Fn: csvFiles.load,
		Doc: "Creates the table from CSV, or appends to it by column name, and returns the number of rows. It takes the options of read-csv.",
	},
	{
		Name: "load-jsonl", Params: "schema table path option ...", Effects: loadEffects, Fn: jsonlFiles.load,
		Doc: "Creates the table from JSON Lines, or appends to it by column name, and returns the number of rows. It takes the options of read-jsonl.",
	},
	{
		Name: "load-parquet", Params: "schema table path option ...", Effects: loadEffects, Fn: parquetFiles.load,
		Doc: "Creates the table from Parquet, or appends to it by column name, and returns the number of rows. It takes the options of read-parquet.",
	},
	{
		Name: "write-csv", Params: "source path option ...", Effects: writeEffects, Fn: csvFiles.write,
		Doc: `Writes a table or query as CSV, to a file or to "-". Options: separator, header, decimal, escape-formulas, plain-json.`,
	},
	{
		Name: "write-jsonl", Params: "source path option ...", Effects: writeEffects, Fn: jsonlFiles.write,
		Doc: `Writes a table or query as one JSON object a line, to a file or to "-". Option: plain-json.`,
	},
	{
		Name: "write-parquet", Params: "source path option ...", Effects: writeEffects, Fn: parquetFiles.write,
		Doc: "Writes a table or query as a Parquet file. Option: plain-json.",
	},
}

// A fileKind is a format's name and the options that it takes, between spaces.
type fileKind struct{ name, readOptions, writeOptions string }

var (
	csvFiles = fileKind{
		"csv",
		"separator header skip types nulls date-format decimal encoding keep-blank-rows escape-formulas",
		"separator header decimal escape-formulas plain-json",
	}
	jsonlFiles   = fileKind{"jsonl", "types nulls date-format encoding", "plain-json"}
	parquetFiles = fileKind{"parquet", "types", "plain-json"}
)

func (k fileKind) read(t *lisp.Thread, args []lisp.Value) lisp.Value {
	tr := startTransfer(t, k.name, args[0], fileOptions(args[1:], k.readOptions))
	defer tr.end()
	inputs := tr.find()
	defer inputs.Close()
	read := tr.read(inputs, nil)
	table, err := shard.NewTable(read.Defs(), read.ShardsFor(read.Defs()))
	lisp.Check(err)
	t.Step(table.Len())
	tr.release()
	return TableValue(t, table)
}

func (k fileKind) load(t *lisp.Thread, args []lisp.Value) lisp.Value {
	s := SessionOf(t)
	s.CheckWritable()
	name := s.Name(args[0], args[1])
	tr := startTransfer(t, k.name, args[2], fileOptions(args[3:], k.readOptions))
	defer tr.end()
	inputs := tr.find()
	defer inputs.Close()

	// Other writers need not wait while the files are read.
	target := exchange.FieldsOf(s.Snapshot(t).Table(name))
	read, rows := tr.read(inputs, target), 0
	s.Write(t, func(tx *shard.Txn) {
		table := tx.Snapshot().Table(name)
		if now := exchange.FieldsOf(table); !slices.Equal(now, target) {
			read = tr.read(inputs, now)
		}
		s.Charge(t, tr.release())
		if table == nil {
			table = s.createTable(name, read.Defs())
		}
		shards := read.ShardsFor(table.Columns())
		for _, added := range shards {
			rows += added.Len()
		}
		t.Step(rows)
		err := tx.Append(table, shards)
		if inRow, ok := errors.AsType[*shard.RowError](err); ok {
			err = read.Place(inRow)
		}
		lisp.Check(err)
	})
	return count(rows)
}

func (k fileKind) write(t *lisp.Thread, args []lisp.Value) lisp.Value {
	path, request := args[1], fileOptions(args[2:], k.writeOptions)
	if request.Separator == 0 && files.Extension(path.AsString()) == ".tsv" {
		request.Separator = '\t'
	}
	table := SessionOf(t).Source(t, args[0])
	t.Step(table.Len())
	tr := startTransfer(t, k.name, path, request)
	defer tr.end()
	tr.write(table)
	return lisp.Unspecified
}
