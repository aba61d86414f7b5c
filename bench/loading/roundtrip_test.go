package loading

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memlisp/memlisp/bench/dataset"
)

// scalars has every type that both sides share, with its extremes, nulls and awkward text.
const scalars = `CREATE TABLE t AS SELECT i AS id,
	[0, -1, 9223372036854775807, -9223372036854775807 - 1, NULL][1 + i % 5] AS n,
	[i / 7, 0.1::DOUBLE + 0.2, 1e300, 5e-324, 2, 'nan'::DOUBLE, '-inf'::DOUBLE, NULL][1 + i % 8] AS f,
	['plain', 'a,b', 'say "hi"', E'two\nlines', ' padded ', '', 'NA', 'Zoë 愤', '007', NULL, 'n' || i][1 + i % 11] AS s,
	[true, false, NULL][1 + i % 3] AS b,
	[DATE '0001-01-01', DATE '9999-12-31', NULL, DATE '1969-12-01' + i::INT][1 + i % 4] AS d,
	[TIMESTAMP '1969-12-31 23:59:59.999999', NULL, TIMESTAMP '2024-02-29' + to_microseconds(i * 1000003)][1 + i % 3] AS at
	FROM range(70000) r(i)`

const columns = "{id: BIGINT, n: BIGINT, f: DOUBLE, s: VARCHAR, b: BOOLEAN, d: DATE, 'at': TIMESTAMP}"

func start(t *testing.T, script string) pair {
	t.Helper()
	p, err := newPair()
	check(t, err)
	t.Cleanup(p.close)
	check(t, p.exec("%s", script))
	return p
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p pair) expectSame(t *testing.T, want, got string) {
	t.Helper()
	var difference string
	check(t, p.theirs.QueryRow(fmt.Sprintf(`SELECT coalesce(string_agg(odd::VARCHAR, E'\n'), '') FROM
		(FROM (((%s) EXCEPT ALL (%s)) UNION ALL ((%[2]s) EXCEPT ALL (%[1]s))) LIMIT 4) odd`, want, got)).Scan(&difference))
	if difference != "" {
		t.Errorf("only one side has\n%s", difference)
	}
}

// TestThereAndBack has DuckDB write each format, and read what we write of that in each format.
func TestThereAndBack(t *testing.T) {
	p, dir := start(t, scalars), t.TempDir()
	readers := map[string]string{
		"csv":     "FROM read_csv(%s, header = true, allow_quoted_nulls = false, columns = " + columns + ")",
		"jsonl":   "FROM read_json(%s, columns = " + columns + ")",
		"parquet": "SELECT * REPLACE (make_timestamp(epoch_us(\"at\")) AS \"at\") FROM %s",
	}
	for _, theirs := range []string{"csv", "csv.gz", "jsonl", "jsonl.zst", "parquet"} {
		t.Run(theirs, func(t *testing.T) {
			input := filepath.Join(dir, "theirs."+theirs)
			format, _, _ := strings.Cut(theirs, ".")
			// Spaces around a value count only inside quotes.
			options := map[string]string{"csv": "(FORCE_QUOTE (s))"}[format]
			check(t, p.exec("COPY t TO %s %s", dataset.Quote(input), options))
			check(t, p.eval(`(define t (read-%s %q))`, format, input))
			for ours, reader := range readers {
				output := filepath.Join(dir, "ours."+ours)
				check(t, p.eval(`(write-%s t %q)`, ours, output))
				p.expectSame(t, "FROM t", fmt.Sprintf(reader, dataset.Quote(output)))
			}
		})
	}
}

func TestParquetTypesAndCodecs(t *testing.T) {
	p, dir := start(t, `CREATE TABLE t AS SELECT i::INT AS id, (i % 100)::TINYINT AS tiny, (i * 200000)::UINTEGER AS unsigned,
		(i / 4)::FLOAT AS single, (i / 100)::DECIMAL(9, 2) AS money, (i / 8)::DECIMAL(38, 10) AS wide,
		(i + 0.123456789012345678901)::DECIMAL(38, 21) AS long, uuid() AS uuid, to_seconds(i) AS span,
		(TIMESTAMP '2024-01-31' + to_seconds(i))::TIMESTAMP_NS AS nanos, (TIMESTAMP '2024-01-31' + to_seconds(i))::TIMESTAMP_MS AS millis,
		[[i, NULL], [], NULL][1 + i % 3] AS list, CASE WHEN i % 5 > 0 THEN {a: i, b: [{c: 'x' || i}, NULL]} END AS struct, MAP {'k': [i]} AS map
		FROM range(10000) r(i)`), t.TempDir()
	input, output := filepath.Join(dir, "theirs.parquet"), filepath.Join(dir, "ours.parquet")
	for _, options := range []string{"COMPRESSION snappy", "COMPRESSION zstd, PARQUET_VERSION v2", "COMPRESSION gzip", "COMPRESSION lz4_raw", "COMPRESSION brotli", "COMPRESSION uncompressed"} {
		t.Run(options, func(t *testing.T) {
			check(t, p.exec("COPY t TO %s (%s, ROW_GROUP_SIZE 4096)", dataset.Quote(input), options))
			check(t, p.eval(`(write-parquet (read-parquet %q) %q)`, input, output))
			p.expectSame(t,
				`SELECT id, tiny, unsigned, single, money::DOUBLE, wide::DOUBLE, long::VARCHAR, uuid::VARCHAR, epoch_us(span), epoch_us(nanos), epoch_us(millis),
					to_json(list), to_json(struct), to_json(map) FROM t`,
				`SELECT * REPLACE (epoch_us(nanos) AS nanos, epoch_us(millis) AS millis) FROM `+dataset.Quote(output))
		})
	}
}
