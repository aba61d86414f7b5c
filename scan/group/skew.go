package group

import (
	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/scan/expr"
)

// Prevailing reports whether one group has most places of a batch, and if so sets others to the rest.
func Prevailing(groups []uint32, others *expr.Mask) (group uint32, ok bool) {
	n := len(groups)
	if n < 64 || groups[0] != groups[n/2] || groups[0] != groups[n-1] {
		return 0, false
	}
	var same expr.Mask
	kernel.InRange(groups, groups[0], groups[0], same[:])
	others.Fill(n)
	return groups[0], others.Without(others, &same).Count() < n/4
}
