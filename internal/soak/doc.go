// Package soak holds a test and nothing else. It keeps one database busy with writers,
// readers, views, memo entries, cancellations, restarts and kills, checks invariants
// throughout, and requires that heap, goroutines, open files and disk use stay level.
//
//	go test ./internal/soak -v -for 20m -timeout 0
package soak
