package persist

import "github.com/memlisp/memlisp/persist/internal/vfs"

// A logFile is a log that is open for appending.
type logFile struct {
	vfs.File
	salt      uint32
	end       int64 // of the last record
	synced    int64
	allocated int64
}

// createLog makes a log that holds only its header, and makes it durable.
func (d directory) createLog(number uint64) (*logFile, error) {
	file, err := d.fs.Create(d.logPath(number))
	if err != nil {
		return nil, err
	}
	header, salt := newHeader(logKind)
	if _, err = file.WriteAt(header, 0); err == nil {
		err = file.Sync()
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return emptyLog(file, salt), nil
}

func emptyLog(file vfs.File, salt uint32) *logFile {
	return &logFile{File: file, salt: salt, end: headerSize, synced: headerSize, allocated: headerSize}
}

// reserve writes zeros ahead of the records. Syncing a write within the file
// then need not also update the file system's own journal, and a full disk shows
// before any byte of a commit is written.
func (f *logFile) reserve(bytes int) error {
	const page, most = 4 << 10, 256 << 10
	need := f.end + int64(bytes)
	if need <= f.allocated {
		return nil
	}
	size := (need + min(need, most) + page - 1) / page * page
	if _, err := f.WriteAt(make([]byte, size-f.allocated), f.allocated); err != nil {
		return err
	}
	f.allocated = size
	return nil
}
