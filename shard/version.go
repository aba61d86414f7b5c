package shard

// NextVersion returns the version that the transaction's next write will have.
func (tx *Txn) NextVersion() uint64 { return tx.db.clock + 1 }
