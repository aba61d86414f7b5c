//go:build !amd64 || purego

package kernel

// Without assembly, the portable loops cover everything.

func fastInRange[T Lane | Number](_ []T, _, _ T, _ []uint64) int { return 0 }
func fastInSet([]uint8, *ByteSet, []uint64) int                  { return 0 }
func fastRows([]uint64, int, []uint16) bool                      { return false }
func fastSum[L Lane]([]L) (sum uint64, done int)                 { return 0, 0 }
func fastWiden[L Lane]([]L, int64, []int64) int                  { return 0 }
func fastRebase[L Lane]([]L, uint32, []uint32) int               { return 0 }
func fastUnscale[L Lane]([]L, int64, float64, []float64) int     { return 0 }
func fastArithmetic[T Number](_ Op, _, _, _ []T) int             { return 0 }
func fastPairs(_, _ string, _, _ byte, _ []uint64) int           { return 0 }
func fastFlipCase([]byte, byte) int                              { return 0 }
