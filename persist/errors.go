package persist

import (
	"errors"
	"fmt"

	"github.com/memlisp/memlisp/persist/internal/vfs"
	"github.com/memlisp/memlisp/shard"
)

var (
	// ErrLocked refuses a second opener of a directory.
	ErrLocked = vfs.ErrLocked

	// ErrClosed is the error of using a closed database.
	ErrClosed = shard.ErrClosed

	// ErrNotCommitted marks a commit that the disk refused. It changed nothing.
	ErrNotCommitted = errors.New("nothing was committed")

	// ErrOutcomeUnknown marks a commit that the disk may or may not have taken.
	// Once the database is reopened, it is either whole or absent.
	ErrOutcomeUnknown = errors.New("the outcome of this commit is unknown until the database is reopened")

	// ErrFailed refuses every commit after a write to the disk has failed.
	ErrFailed = errors.New("writes are refused until the database is reopened")
)

// A CorruptError says that a file does not hold what was written to it.
type CorruptError struct {
	File   string
	Offset int64 // where the damaged header, record or block starts
	Reason string
}

func (e *CorruptError) Error() string {
	return fmt.Sprintf("%s is damaged at offset %d: %s", e.File, e.Offset, e.Reason)
}

// A VersionError refuses a file that a later memlisp wrote.
type VersionError struct {
	File    string
	Version uint32
}

func (e *VersionError) Error() string {
	return fmt.Sprintf("%s has format version %d, and this memlisp reads up to version %d: use a newer memlisp",
		e.File, e.Version, formatVersion)
}

// refusal is the error of a commit that was not attempted because of an earlier failure.
func refusal(cause error) error {
	if errors.Is(cause, ErrClosed) {
		return cause
	}
	return fmt.Errorf("%w, and %w: %w", ErrNotCommitted, ErrFailed, cause)
}

// uncertainty is the error of a commit that may have reached the disk.
func uncertainty(cause error) error {
	return fmt.Errorf("%w: %w", ErrOutcomeUnknown, cause)
}
