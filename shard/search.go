package shard

import "sort"

// gallop is sort.Search for an answer that is likely to be small.
func gallop(n int, reached func(int) bool) int {
	low, stride := 0, 1
	for ; low+stride <= n && !reached(low+stride-1); stride *= 2 {
		low += stride
	}
	return low + sort.Search(min(stride-1, n-low), func(i int) bool { return reached(low + i) })
}

// interpolate returns the first of n > 0 ascending numbers that is at least x, or n.
// It starts where that would be if they were evenly spread, as keys and ordinals mostly are.
func interpolate(n int, x int64, at func(int) int64) int {
	low, high := at(0), at(n-1)
	switch {
	case x <= low:
		return 0
	case x > high:
		return n
	}
	guess := int(float64(uint64(x-low))/float64(uint64(high-low))*float64(n-1) + 0.5)
	if at(guess) < x {
		return guess + 1 + gallop(n-guess-1, func(i int) bool { return at(guess+1+i) >= x })
	}
	return guess - gallop(guess, func(i int) bool { return at(guess-1-i) < x })
}
