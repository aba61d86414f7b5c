package persist

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"weak"

	"github.com/memlisp/memlisp/persist/internal/pipeline"
	"github.com/memlisp/memlisp/shard"
)

// A checkpoint saves one snapshot. Until its manifest has replaced the old one,
// a crash leaves only files that nothing refers to.
type checkpoint struct {
	*manifest
	old *manifest
	dir directory
	// standalone is set for a backup, which cannot refer to the old files.
	standalone bool

	log     *logFile   // empty, for the commits that follow the snapshot
	out     *shardFile // for the blocks that are not on disk yet
	extents map[*shard.Source]*extent
}

// checkpoint saves the last logged commit or, if it is not nil, an unlogged one
// that follows it, and drops the logs. The caller holds s.saving. Any failure but
// a cancellation ends all writing.
func (s *Store) checkpoint(ctx context.Context, unlogged *shard.Snapshot) error {
	if err := s.log.failed(); err != nil {
		return refusal(err)
	}
	s.number++
	c, err := s.dir.beginCheckpoint(s.number, s.saved.Load())
	if err != nil {
		return refusal(s.log.fail(err))
	}
	snapshot, err := s.log.rotate(c.log)
	if unlogged != nil {
		snapshot = unlogged
	}
	if err == nil {
		err = c.prepare(ctx, snapshot)
	}
	if err != nil {
		// Giving the space back matters most when the disk is full.
		_ = errors.Join(c.out.Close(), s.dir.fs.Remove(c.out.path))
		if errors.Is(err, context.Cause(ctx)) {
			return err
		}
		return refusal(s.log.fail(err))
	}
	if err := c.install(); err != nil {
		_ = c.out.Close()
		return uncertainty(s.log.fail(err))
	}
	if unlogged != nil {
		s.log.skipTo(unlogged)
	}
	s.adopt(c)
	return nil
}

// beginCheckpoint creates a checkpoint's log and shard file, with durable names.
func (d directory) beginCheckpoint(number uint64, old *manifest) (*checkpoint, error) {
	log, err := d.createLog(number)
	if err != nil {
		return nil, err
	}
	out := &shardFile{number: number, path: d.shardsPath(number)}
	if out.File, err = d.fs.Create(out.path); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	if err := d.fs.SyncDir(d.root); err != nil {
		return nil, errors.Join(err, log.Close(), out.Close())
	}
	return &checkpoint{manifest: newManifest(number, 0), old: old, dir: d, log: log, out: out}, nil
}

// prepare writes the blocks that the old files do not supply, and then the new manifest
// under a name that nobody reads.
func (c *checkpoint) prepare(ctx context.Context, snapshot *shard.Snapshot) error {
	if err := c.describe(snapshot); err != nil {
		return err
	}
	if err := c.writeBlocks(ctx, c.reuse()); err != nil {
		return err
	}
	file, err := c.dir.fs.Create(c.dir.path(newManifestName))
	if err != nil {
		return err
	}
	if _, err = file.WriteAt(c.encode(c.extents), 0); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// install makes the prepared manifest the database's.
func (c *checkpoint) install() error {
	if err := c.dir.fs.Rename(c.dir.path(newManifestName), c.dir.path(manifestName)); err != nil {
		return err
	}
	return c.dir.fs.SyncDir(c.dir.root)
}

// describe takes the images of the tables. Those that have not changed keep their
// old image, or their tails would be encoded and written again.
func (c *checkpoint) describe(snapshot *shard.Snapshot) error {
	byVersion := make(map[uint64]shard.TableImage, len(c.old.tables))
	for _, image := range c.old.tables {
		byVersion[image.Version] = image
	}
	c.version = snapshot.Version()
	for _, table := range snapshot.Tables() {
		image, unchanged := byVersion[table.Version()]
		if !unchanged {
			var err error
			if image, err = table.Image(); err != nil {
				return err
			}
		}
		c.tables = append(c.tables, image)
		for _, s := range image.Shards {
			if source := c.old.ordinals[s.Ordinals]; source != nil {
				c.ordinals[s.Ordinals] = source
			} else if s.Ordinals != nil {
				c.ordinals[s.Ordinals] = shard.NewSource(s.Ordinals)
			}
		}
	}
	return nil
}

// reuse keeps the old files that are worth it, and returns the sources that they do not hold.
func (c *checkpoint) reuse() (unsaved []*shard.Source) {
	c.extents = map[*shard.Source]*extent{}
	var sources []*shard.Source
	live := map[*shardFile]int64{}
	for source := range c.sources() {
		if _, seen := c.extents[source]; seen {
			continue
		}
		at := c.old.find(source)
		c.extents[source], sources = at, append(sources, source)
		if at != nil {
			live[at.file] += int64(at.length)
		}
	}
	if !c.standalone {
		c.files = worthKeeping(c.old.files, live)
	}
	kept := make(map[*shardFile]bool, len(c.files))
	for _, f := range c.files {
		kept[f] = true
	}
	return slices.DeleteFunc(sources, func(source *shard.Source) bool {
		at := c.extents[source]
		return at != nil && kept[at.file]
	})
}

// writeBlocks fills the shard file, and compresses the blocks on all cores.
func (c *checkpoint) writeBlocks(ctx context.Context, sources []*shard.Source) error {
	if len(sources) == 0 {
		return nil
	}
	c.files = append(c.files, c.out)
	out := bufio.NewWriterSize(io.NewOffsetWriter(c.out, 0), 128<<10)
	write := func(data []byte) error {
		c.out.size += int64(len(data))
		_, err := out.Write(data)
		return err
	}
	header, _ := newHeader(shardsKind)
	if err := write(header); err != nil {
		return err
	}
	err := pipeline.InOrder(ctx, func() pipeline.Steps {
		var source *shard.Source
		var block []byte
		var crc uint32
		var err error
		return pipeline.Steps{
			Take: func() bool {
				if len(sources) == 0 {
					return false
				}
				source, sources = sources[0], sources[1:]
				return true
			},
			Work: func() { block, crc, err = c.block(block[:0], source) },
			Deliver: func() error {
				if err != nil {
					return err
				}
				c.extents[source] = &extent{c.out, c.out.size, len(block), crc}
				return write(block)
			},
		}
	})
	if err == nil {
		err = out.Flush()
	}
	switch {
	case err == nil:
		return c.out.Sync()
	case errors.Is(err, ctx.Err()):
		return context.Cause(ctx)
	}
	return err
}

// block returns a source's block and checksum. One that is on disk is copied as it
// is. Damage then moves along, to be found by whoever reads that column, and
// stops nothing but a backup.
func (c *checkpoint) block(buf []byte, source *shard.Source) (block []byte, crc uint32, err error) {
	if at := c.old.find(source); at != nil {
		if block, err = at.read(buf); err == nil && c.standalone {
			err = at.verify(block)
		}
		return block, at.crc, err
	}
	column, err := source.Column()
	if err != nil {
		return nil, 0, err
	}
	block = appendBlock(buf, column.Sections()...)
	return block, checksum(block), nil
}

// adopt moves the store on to an installed checkpoint, and removes what that replaces.
func (s *Store) adopt(c *checkpoint) {
	for source, at := range c.extents {
		h := cmp.Or(c.old.homes[source], new(home))
		h.Store(at)
		c.homes[source] = h
	}
	if c.out.size == 0 {
		_ = c.out.Close()
	}
	s.retired = slices.DeleteFunc(s.retired, func(f weak.Pointer[shardFile]) bool { return f.Value() == nil })
	for _, f := range s.saved.Swap(c.manifest).files {
		if !slices.Contains(c.files, f) {
			s.retired = append(s.retired, weak.Make(f))
		}
	}
	// What cannot be removed now is harmless, and the next checkpoint tries again.
	names, _ := s.dir.fs.List(s.dir.root)
	for _, path := range s.dir.leftovers(names, c.manifest) {
		_ = s.dir.fs.Remove(path)
	}
}
