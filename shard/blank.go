package shard

// Blank returns a shard without columns, whose rows have the ordinals from first on.
// It stands for rows whose values are kept elsewhere.
func Blank(first int64, rows int) *Shard { return &Shard{first: first, rows: rows} }
