// Package expr is the one expression compiler: it turns pure procedures into
// programs that run over batches of rows.
//
// A Builder inlines a procedure, and the helpers that it calls, into a tree of
// Nodes. Outer variables stay variables, so a Program serves every closure that its
// effects.Summary does. A Machine runs a Program on one goroutine. It learns types
// from the data, a batch at a time, and takes for each node the best way that applies:
//
//   - What reads no column is computed once.
//   - A comparison with such a constant is translated to the column's codes, which
//     it tests without decoding them.
//   - Hot operations on numbers, strings and times have typed kernels.
//   - A loop of nothing but those is gone round by all rows together.
//   - What else reads one narrow column is computed once for each distinct value.
//   - Anything else is called through the interpreter, for each row.
//
// Kernels never fail: they decline, and leave the case to the interpreter. That is
// called only for rows on which plain evaluation would make the same call, so a
// Machine raises an error only where plain evaluation would. It goes through a
// batch node by node, though, so the error need not be that of the first row.
package expr
