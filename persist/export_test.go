package persist

// For the tests that run Scheme, which must be outside the package.
var (
	Must     = must
	MustOpen = mustOpen
	MustDump = mustDump
	Tiny     = tiny
)
