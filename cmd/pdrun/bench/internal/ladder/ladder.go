// Package ladder is testdata/bench/ladder.polydat as one would write it in Go.
package ladder

// Rows is the length of a batch.
const Rows = 512

// The defaults of the program's externs.
const (
	TenantSeed    = 12345
	OperationSeed = 67890
)

// Columns holds account_id, shard, payload_class and event_token.
type Columns [4][Rows]uint64

// Fill computes the batch that begins at cycle start. The divisors are constants, so the compiler multiplies.
func (c *Columns) Fill(start, tenantSeed, operationSeed uint64) {
	for i := range uint64(Rows) {
		ie := Hash(start + i + tenantSeed)
		account := ie % 10_000_000
		re := Hash(account ^ operationSeed)
		pe := Hash(ie + operationSeed)
		c[0][i], c[1][i], c[2][i], c[3][i] = account, re%64, pe%8, Hash(re+pe)
	}
}

// Hash is SplitMix64.
func Hash(z uint64) uint64 {
	z += 0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}
