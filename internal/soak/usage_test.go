package soak

import (
	"os"
	"runtime"
	"slices"
	"testing"
)

// A usage is what the process and its database hold at one moment.
type usage [len(resources)]int64

var resources = [...]struct {
	name  string
	slack int64 // for what comes and goes with a checkpoint or a scan
}{{"heap bytes", 8 << 20}, {"goroutines", 4}, {"open files", 4}, {"disk bytes", 4 << 20}}

func measure(dir string) usage {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var disk int64
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil { // a checkpoint may have removed it since
			disk += info.Size()
		}
	}
	return usage{int64(memory.HeapAlloc), int64(runtime.NumGoroutine()), int64(openFiles()), disk}
}

// openFiles is 0 on systems that do not list them.
func openFiles() int {
	files, _ := os.ReadDir("/dev/fd")
	return len(files)
}

// expectLevel compares the medians of the second and the last quarter of the samples.
// In the first, caches and budgets fill up.
func expectLevel(t *testing.T, what string, samples []usage) {
	t.Helper()
	quarter := len(samples) / 4
	for i, resource := range resources {
		early, late := median(samples[quarter:2*quarter], i), median(samples[3*quarter:], i)
		t.Logf("%s, %s: %d early, %d late", what, resource.name, early, late)
		if late > early+early/5+resource.slack {
			t.Errorf("%s, %s grew", what, resource.name)
		}
	}
}

func median(samples []usage, resource int) int64 {
	var amounts []int64
	for _, sample := range samples {
		amounts = append(amounts, sample[resource])
	}
	slices.Sort(amounts)
	return amounts[len(amounts)/2]
}
