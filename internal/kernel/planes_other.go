//go:build !amd64 || purego

package kernel

func fastJoin16([]uint8, []uint16) (done int, greatest uint16) { return 0, 0 }
func fastJoin32([]uint8, []uint32) (done int, greatest uint32) { return 0, 0 }
