package kernel

// The joins never read out: reading a fresh page before writing it costs a second
// fault, which is dearer than all the rest.

// Join16 fills out from two planes, which hold the low bytes of all codes and then
// the high ones, and returns the greatest code.
func Join16(planes []uint8, out []uint16) uint16 {
	n := len(out)
	a, b := planes[:n], planes[n:][:n]
	i, most := fastJoin16(planes, out)
	for ; i < n; i++ {
		code := uint16(a[i]) | uint16(b[i])<<8
		out[i], most = code, max(most, code)
	}
	return most
}

// Join32 is Join16 for four planes.
func Join32(planes []uint8, out []uint32) uint32 {
	n := len(out)
	a, b, c, d := planes[:n], planes[n:][:n], planes[2*n:][:n], planes[3*n:][:n]
	i, most := fastJoin32(planes, out)
	for ; i < n; i++ {
		code := uint32(a[i]) | uint32(b[i])<<8 | uint32(c[i])<<16 | uint32(d[i])<<24
		out[i], most = code, max(most, code)
	}
	return most
}
