package kernel

// Flagged marks the codes whose flag is 1. All other flags must be 0.
func Flagged[L Lane](codes []L, flags []uint8, out []uint64) {
	whole := len(codes) / block
	for w := range out[:whole] {
		var word uint64
		for part := codes[w*block:][:block]; len(part) >= 8; part = part[8:] {
			low := uint64(flags[part[0]]) + 2*uint64(flags[part[1]]) + 4*(uint64(flags[part[2]])+2*uint64(flags[part[3]]))
			high := uint64(flags[part[4]]) + 2*uint64(flags[part[5]]) + 4*(uint64(flags[part[6]])+2*uint64(flags[part[7]]))
			word = word>>8 | low<<56 | high<<60
		}
		out[w] = word
	}
	InTable(codes[whole*block:], flags, 1, out[whole:])
}
