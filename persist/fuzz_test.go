package persist

import (
	"slices"
	"testing"

	"github.com/memlisp/memlisp/persist/internal/crashfs"
)

// Checksums would stop a fuzzer at the door, so these put right ones around what
// it makes. Any error will do; a panic will not.

func useAll(t *testing.T, fs *crashfs.FS) {
	if s, err := open(directory{fs, root}, tiny); err == nil {
		_ = s.Check(t.Context())
		_, _ = dump(s.db.Snapshot())
		_ = s.Close()
	}
}

func FuzzManifest(f *testing.F) {
	fs, _ := closedDatabase(f)
	file := contents(f, fs, manifestName)
	body, err := expandBlock(nil, file[headerSize:len(file)-4])
	must(f, err)
	f.Add(body)
	f.Fuzz(func(t *testing.T, body []byte) {
		data := appendBlock(slices.Clone(file[:headerSize]), body)
		useAll(t, with(t, fs, manifestName, le.AppendUint32(data, checksum(data))))
	})
}

func FuzzLog(f *testing.F) {
	fs, script := crashfs.New(), newScript(f, 5, 12)
	s := openInMemory(f, fs, Options{Tables: tiny.Tables})
	var payloads []byte
	fs.Hook = failing("Remove", logSuffix)
	script.playAll(f, s.db)
	must(f, s.Close())
	for _, number := range numbers(fileNames(f, fs), logSuffix) {
		log, err := parseLog("", contents(f, fs, numbered(number, logSuffix)))
		must(f, err)
		for _, record := range log.records {
			payloads = append(payloads, record.payload...)
			f.Add(slices.Clone(payloads))
		}
	}
	empty := crashfs.New()
	must(f, openInMemory(f, empty, tiny).Close())
	name := numbered(1, logSuffix)
	header := contents(f, empty, name)
	f.Fuzz(func(t *testing.T, payload []byte) {
		record := append(make([]byte, frameSize), payload...)
		frameRecord(record, le.Uint32(header[12:]), headerSize, headerSize)
		useAll(t, with(t, empty, name, slices.Concat(header, record, payload)))
	})
}
