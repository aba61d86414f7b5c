package persist

import "slices"

// After its header, a log is a list of records and then zeros. A record holds
// the commits that share one write.
//
//	0        8        16            20          24
//	| length | synced | payload CRC | frame CRC | payload …
//
// synced is how much of the log was known to be on the disk when the record was
// written. The frame's CRC also covers the log's salt and the record's offset,
// so neither a user's string nor a stale sector can pass for a record.
const frameSize = 24

// frameRecord fills in the first frameSize bytes of a record.
func frameRecord(record []byte, salt uint32, offset, synced int64) {
	le.PutUint64(record, uint64(len(record)-frameSize))
	le.PutUint64(record[8:], uint64(synced))
	le.PutUint32(record[16:], checksum(record[frameSize:]))
	le.PutUint32(record[20:], frameChecksum(record, salt, offset))
}

func frameChecksum(frame []byte, salt uint32, offset int64) uint32 {
	return checksum(frame[:20]) ^ salt ^ uint32(offset)
}

// A record is a payload and its place in the log.
type record struct {
	offset  int64
	payload []byte
}

// A logImage is what was found in a log.
type logImage struct {
	path    string
	salt    uint32
	records []record
	end     int64 // of the last whole record
	torn    int   // bytes after end that belong to an unfinished write
}

// parseLog splits a log into records. Bytes that are no record are a torn tail,
// unless a later record says that they had been synced.
func parseLog(path string, data []byte) (logImage, error) {
	salt, err := parseHeader(path, data, logKind)
	if err != nil {
		return logImage{}, err
	}
	log := logImage{path: path, salt: salt, end: headerSize}
	for {
		payload, ok := log.payloadAt(data, log.end)
		if !ok {
			break
		}
		log.records = append(log.records, record{log.end, payload})
		log.end += frameSize + int64(len(payload))
	}
	for i, b := range slices.Backward(data[log.end:]) {
		if b != 0 {
			log.torn = i + 1
			break
		}
	}
	for offset := log.end + 1; offset < log.end+int64(log.torn); offset++ {
		if _, synced, ok := log.frameAt(data, offset); ok && synced > log.end {
			return logImage{}, &CorruptError{path, log.end, "a record that had been synced fails its checksum"}
		}
	}
	return log, nil
}

func (l *logImage) frameAt(data []byte, offset int64) (length uint64, synced int64, ok bool) {
	frame := data[offset:]
	if len(frame) < frameSize {
		return 0, 0, false
	}
	length, synced = le.Uint64(frame), int64(le.Uint64(frame[8:]))
	ok = synced >= headerSize && synced <= offset && le.Uint32(frame[20:]) == frameChecksum(frame, l.salt, offset)
	return length, synced, ok
}

func (l *logImage) payloadAt(data []byte, offset int64) ([]byte, bool) {
	length, _, ok := l.frameAt(data, offset)
	if !ok || length > uint64(len(data[offset+frameSize:])) {
		return nil, false
	}
	payload := data[offset+frameSize:][:length]
	return payload, checksum(payload) == le.Uint32(data[offset+16:])
}
