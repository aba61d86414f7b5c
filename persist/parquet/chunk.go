package parquet

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/memlisp/memlisp/persist/exchange"
	"github.com/memlisp/memlisp/shard"
)

// A column chunk is pages, each a header and then bytes compressed with Snappy:
//
//	chunk       data page … | dictionary page, data page
//	data page   length of levels | levels, 0 for each nil row | values or their places in the dictionary

// pageBytes is about the most text in a page.
const pageBytes = 1 << 20

// A chunkWriter appends column chunks to out.
type chunkWriter struct {
	request *exchange.Request
	out     []byte

	// Of the chunk that is being written.
	meta    *format.ColumnMetaData
	column  *shard.Column
	present []uint16 // the rows that are not nil

	scratch               shard.Scratch
	page, levels, encoded []byte
	codes                 []uint32
	indexes               []int32
}

// add appends a column, and describes it in meta.
func (w *chunkWriter) add(c *shard.Column, field int, meta *format.ColumnMetaData) error {
	meta.Codec, meta.NumValues, meta.Encoding = format.Snappy, int64(c.Len()), []format.Encoding{format.RLE, format.Plain}
	meta.Statistics.NullCount = int64(c.Nils().Count())
	w.meta, w.column = meta, c
	w.present = c.Nils().Others(c.Len())
	if entries, ok := w.dictionary(); ok {
		return w.addCoded(entries)
	}
	return w.addPlain(field)
}

// dictionary returns in w.page the value of every code, if that is worth it.
func (w *chunkWriter) dictionary() (entries int, ok bool) {
	c := w.column
	if c.Coding() == shard.Plain || c.Type() == shard.Bool || int64(c.MaxCode()) >= int64(len(w.present)/2) || c.Dict().Bytes() > 16*pageBytes {
		return 0, false
	}
	w.codes = w.codes[:0]
	for code := range c.MaxCode() + 1 {
		w.codes = append(w.codes, code)
	}
	values := c.Values(shard.Lanes{U32: w.codes}, &w.scratch)
	var err error
	w.page, _, err = appendPlain(w.page[:0], &values, 0, values.Len(), w.request)
	return values.Len(), err == nil // only a row that has a bad value can report it
}

func (w *chunkWriter) addCoded(entries int) (err error) {
	header := format.PageHeader{Type: format.DictionaryPage}
	header.DictionaryPageHeader.Set(format.DictionaryPageHeader{NumValues: int32(entries), Encoding: format.Plain})
	if err := w.addPage(&header); err != nil {
		return err
	}
	w.meta.DataPageOffset, w.meta.Encoding = w.meta.TotalCompressedSize, append(w.meta.Encoding, format.RLEDictionary)

	codes := w.column.GatherCodes(w.present, &w.scratch)
	w.indexes = appendWidened(appendWidened(appendWidened(w.indexes[:0], codes.U8), codes.U16), codes.U32)
	low, high := w.indexes[0], w.indexes[0]
	for _, index := range w.indexes {
		low, high = min(low, index), max(high, index)
	}
	w.setBounds(w.column.Value(uint32(low)), w.column.Value(uint32(high)))

	width := max(bits.Len32(uint32(entries-1)), 1)
	w.startDataPage(0, w.column.Len())
	if w.encoded, err = (&rle.Encoding{BitWidth: width}).EncodeInt32(w.encoded, w.indexes); err != nil {
		return err
	}
	w.page = append(append(w.page, byte(width)), w.encoded...)
	return w.addDataPage(format.RLEDictionary, w.column.Len(), len(w.present))
}

func (w *chunkWriter) addPlain(field int) error {
	values := w.column.Gather(w.present, &w.scratch)
	if stats := shard.Wrap(values).Stats(); !stats.HasNaN {
		w.setBounds(stats.Min, stats.Max)
	}
	for from, row := 0, 0; row < w.column.Len(); {
		to, end := pageEnd(&values, from), w.column.Len()
		if to < len(w.present) {
			end = int(w.present[to])
		}
		w.startDataPage(row, end)
		page, failed, err := appendPlain(w.page, &values, from, to, w.request)
		if err != nil {
			return &exchange.CellError{Row: int(w.present[failed]), Field: field, Cause: err}
		}
		w.page = page
		if err := w.addDataPage(format.Plain, end-row, to-from); err != nil {
			return err
		}
		from, row = to, end
	}
	return nil
}

// pageEnd returns where the page that starts at a value ends.
func pageEnd(values *shard.Vector, from int) int {
	for size := 0; from < len(values.Strings); from++ {
		if size += len(values.Strings[from]); size >= pageBytes {
			return from + 1
		}
	}
	return values.Len()
}

// startDataPage puts the levels of some rows in w.page.
func (w *chunkWriter) startDataPage(from, to int) {
	w.levels = slices.Grow(w.levels[:0], to-from)[:to-from]
	for i := copy(w.levels, []byte{1}); i < len(w.levels); i *= 2 {
		copy(w.levels[i:], w.levels[:i])
	}
	for row := range w.column.Nils().All() {
		if row >= from && row < to {
			w.levels[row-from] = 0
		}
	}
	w.encoded, _ = (&rle.Encoding{BitWidth: 1}).EncodeLevels(w.encoded, w.levels) // only the width could be wrong
	w.page = append(binary.LittleEndian.AppendUint32(w.page[:0], uint32(len(w.encoded))), w.encoded...)
}

func (w *chunkWriter) addDataPage(encoding format.Encoding, rows, present int) error {
	header := format.PageHeader{Type: format.DataPage}
	header.DataPageHeader.Set(format.DataPageHeader{
		NumValues: int32(rows), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: int64(rows - present)},
	})
	return w.addPage(&header)
}

// addPage appends w.page after its header.
func (w *chunkWriter) addPage(header *format.PageHeader) error {
	room := s2.MaxEncodedLen(len(w.page))
	if room < 0 || room > math.MaxInt32 {
		return errors.New("a cell is longer than the 2 GiB that Parquet allows")
	}
	w.encoded = s2.EncodeSnappy(slices.Grow(w.encoded[:0], room)[:room], w.page)
	header.UncompressedPageSize, header.CompressedPageSize, header.CRC = int32(len(w.page)), int32(len(w.encoded)), int32(crc32.ChecksumIEEE(w.encoded))
	head, err := thrift.Marshal(new(thrift.CompactProtocol), header)
	w.out = append(append(w.out, head...), w.encoded...)
	w.meta.TotalUncompressedSize += int64(len(head) + len(w.page))
	w.meta.TotalCompressedSize += int64(len(head) + len(w.encoded))
	return err
}
