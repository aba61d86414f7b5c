package lisp

// A Kind is the type of a Value.
type Kind uint8

// The kinds of value.
const (
	KindNil Kind = iota
	KindBool
	KindInt
	KindBig
	KindFloat
	KindChar
	KindString
	KindSymbol
	KindEmpty
	KindPair
	KindVector
	KindBytevector
	KindDate
	KindTimestamp
	KindDuration
	KindHashTable
	KindPort
	KindRecord
	KindClosure // a procedure written in Scheme
	KindBuiltin // a procedure written in Go
	KindEOF
	KindUnspecified
	KindValues // zero or several values on their way to call-with-values
	KindObject // see Object

	// Scripts never see these.
	kindBox        // a variable that is both captured and assigned
	kindUnassigned // a variable that has no value yet
	kindSignal     // a result that asks the evaluator to make a tail call
	kindCount
)

var kindNames = [kindCount]string{
	KindNil: "nil", KindBool: "boolean", KindInt: "integer", KindBig: "integer", KindFloat: "float",
	KindChar: "character", KindString: "string", KindSymbol: "symbol", KindEmpty: "empty list",
	KindPair: "pair", KindVector: "vector", KindBytevector: "bytevector", KindDate: "date",
	KindTimestamp: "timestamp", KindDuration: "duration", KindHashTable: "hash table", KindPort: "port",
	KindRecord: "record", KindClosure: "procedure", KindBuiltin: "procedure", KindEOF: "end of file",
	KindUnspecified: "unspecified", KindValues: "multiple values", KindObject: "object",
}

// String returns the name of the kind as error messages spell it.
func (k Kind) String() string { return kindNames[k] }

// TypeName returns the name of v's kind, record type or object type.
func (v Value) TypeName() string {
	switch k := v.Kind(); k {
	case KindRecord:
		return v.RecordType().Name
	case KindObject:
		return v.Object().TypeName()
	default:
		return k.String()
	}
}
