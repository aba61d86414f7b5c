//go:build !purego

package kernel

import "testing"

// TestPortableTwins repeats the tests with the assembly turned off.
func TestPortableTwins(t *testing.T) {
	if !hasAVX2 {
		t.Skip("this processor runs only the portable loops")
	}
	hasAVX2 = false
	defer func() { hasAVX2 = true }()
	for _, test := range []func(*testing.T){TestCodes, TestNumbers, TestSets, TestRows, TestText} {
		test(t)
	}
}
