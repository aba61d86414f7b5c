module github.com/memlisp/memlisp

go 1.27.0

require (
	github.com/KimMachineGun/automemlimit v1.0.2
	github.com/chzyer/readline v1.5.1
	github.com/creack/pty v1.1.25
	github.com/dolthub/swiss v0.2.1
	github.com/gofrs/flock v0.13.2
	github.com/klauspost/compress v1.21.1
	github.com/parquet-go/parquet-go v0.34.2
	github.com/pbnjay/memory v0.0.0-20210728143218-7b4eea64cf58
	github.com/rivo/uniseg v0.4.7
	github.com/rogpeppe/go-internal v1.16.0
	github.com/tidwall/btree v1.8.2
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/term v0.49.0
	golang.org/x/text v0.45.0
	pgregory.net/rapid v1.3.0
)

require (
	github.com/andybalholm/brotli v1.4.0 // indirect
	github.com/dolthub/maphash v0.1.0 // indirect
	github.com/google/uuid v1.6.0 // indirect
	github.com/parquet-go/bitpack v1.1.1 // indirect
	github.com/parquet-go/jsonlite v1.5.7 // indirect
	github.com/pierrec/lz4/v4 v4.2.1 // indirect
	github.com/twpayne/go-geom v1.7.0 // indirect
	golang.org/x/tools v0.54.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
)
