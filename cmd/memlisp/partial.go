package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A partial is the result for one file, as a line from -map to -reduce. The
// fields of a line stand between tabs:
//
//	3/16  "sales.parquet"  {"job":…,"types":…,"value":…}  checksum
//	3/16  "sales.parquet"  failed  "cause"
//
// The first two are its head. Since each line counts all the lines of its run,
// none can be lost unnoticed.
type partial struct {
	head
	Job   string            `json:"job"`   // the digest of the script
	Types map[string]string `json:"types"` // of the file's columns that hold a value
	Value []byte            `json:"value"`
}

type head struct {
	place, count int // from 1, among the paths of one run of -map
	path         string
}

// maxLine has room for the largest value that can be marshalled, in base64.
const maxLine = 3 << 29

const failedField = "failed\t"

func (h head) String() string { return fmt.Sprintf("%d/%d\t%q\t", h.place, h.count, h.path) }

// tail returns what follows the head in p's line.
func (p *partial) tail() (string, error) {
	body, err := json.Marshal(p)
	return fmt.Sprintf("%s\t%s\n", body, checksum(p.head, string(body))), err
}

func failedTail(cause error) string { return failedField + strconv.Quote(cause.Error()) + "\n" }

func checksum(h head, body string) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(h.String()+body)))
}

func parsePartial(line string) (p partial, err error) {
	_, err = fmt.Sscanf(line, "%d/%d\t%q", &p.place, &p.count, &p.path)
	tail, ok := strings.CutPrefix(line, p.String())
	if err != nil || !ok {
		return p, errors.New("it is cut short, or is not a line that -map prints")
	}
	switch body, sum, _ := strings.Cut(tail, "\t"); {
	case tail == "" || strings.HasPrefix(tail, failedField):
		return p, fmt.Errorf("-map did not finish %q", p.path)
	case sum != checksum(p.head, body):
		return p, fmt.Errorf("the result for %q is cut short or damaged", p.path)
	default:
		err = json.Unmarshal([]byte(body), &p)
		return p, err
	}
}

// newLineScanner reads the input of either stage, which may have been saved with a byte order mark.
func newLineScanner(r io.Reader) *bufio.Scanner {
	return bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
}
