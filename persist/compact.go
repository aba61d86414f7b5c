package persist

import (
	"cmp"
	"slices"
)

const (
	// smallFile is the size from which a shard file is no longer merged with others.
	smallFile = 64 << 20
	// maxSmallFiles is how many smaller ones a checkpoint leaves alone.
	maxSmallFiles = 12
)

// worthKeeping chooses the shard files that stay, given the bytes of each that are
// still in use. The others' blocks move to the new file. Dropping files that are
// mostly dead bounds the directory at twice its data; merging the smallest bounds
// their number, and moves a block only a few times.
func worthKeeping(files []*shardFile, live map[*shardFile]int64) []*shardFile {
	kept := slices.DeleteFunc(slices.Clone(files), func(f *shardFile) bool { return 2*live[f] <= f.size-headerSize })
	slices.SortStableFunc(kept, func(a, b *shardFile) int { return cmp.Compare(live[a], live[b]) })
	if len(kept) <= maxSmallFiles || live[kept[maxSmallFiles]] >= smallFile {
		return kept
	}
	merged, bytes := 2, live[kept[0]]+live[kept[1]]
	for ; merged <= maxSmallFiles && live[kept[merged]] <= bytes; merged++ {
		bytes += live[kept[merged]]
	}
	return kept[merged:]
}

// leftovers returns the paths of the logs and shard files that m does not need.
func (d directory) leftovers(names []string, m *manifest) []string {
	var paths []string
	for _, number := range numbers(names, logSuffix) {
		if number != m.number {
			paths = append(paths, d.logPath(number))
		}
	}
	for _, number := range numbers(names, shardsSuffix) {
		if !slices.ContainsFunc(m.files, func(f *shardFile) bool { return f.number == number }) {
			paths = append(paths, d.shardsPath(number))
		}
	}
	return paths
}
