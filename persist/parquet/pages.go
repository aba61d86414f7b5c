package parquet

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// checkPages panics unless the page headers of a chunk agree with the footer.
// The library allocates whatever a header asks for, which after one flipped bit
// may be gigabytes.
func checkPages(chunk *format.ColumnMetaData, content io.ReaderAt) {
	start := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
	section := io.NewSectionReader(content, start, chunk.TotalCompressedSize)
	buffered := bufio.NewReaderSize(section, 512)
	var protocol thrift.CompactProtocol
	for values := int64(0); values < chunk.NumValues; {
		var header format.PageHeader
		if err := thrift.NewDecoder(protocol.NewReader(buffered)).Decode(&header); err != nil {
			panic(fmt.Sprintf("a page header cannot be read: %v", err))
		}
		end, _ := section.Seek(int64(header.CompressedPageSize)-int64(buffered.Buffered()), io.SeekCurrent)
		buffered.Reset(section)
		values += int64(header.DataPageHeader.V.NumValues) + int64(header.DataPageHeaderV2.V.NumValues)
		if header.CompressedPageSize < 0 || end > section.Size() || values < 0 || values > chunk.NumValues ||
			int64(header.UncompressedPageSize) > max(chunk.TotalUncompressedSize, smallPage) ||
			int64(header.DictionaryPageHeader.V.NumValues) > 8*int64(header.UncompressedPageSize)+1 {
			panic("a page does not fit its column")
		}
	}
}

// smallPage is a size that is let through whatever the footer says, because
// some writers count a chunk's size wrongly.
const smallPage = 16 << 20
