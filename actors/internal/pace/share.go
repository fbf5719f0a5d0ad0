package pace

// Share is one shard's part of a phase. Hands, which are stanzas or batches, are dealt in turn to the phase's fibers, and
// those in turn to the shards. So each shard has work in proportion to its fibers, and one without fibers has none.
type Share struct {
	Index, Count uint64
	// Fibers is the phase's highest concurrency, over all shards.
	Fibers uint64
	// Length is the number of ops in a hand, and Lead the part of the first hand that lies before op 0.
	Length, Lead uint64
}

// Of gives the shard's part of a number of fibers.
func (s Share) Of(fibers uint64) uint64 {
	if fibers <= s.Index {
		return 0
	}
	return (fibers-s.Index-1)/s.Count + 1
}

// Hand gives the number among all hands of the shard's nth. The shard must have fibers.
func (s Share) Hand(n uint64) uint64 {
	own := s.Of(s.Fibers)
	return n/own*s.Fibers + n%own*s.Count + s.Index
}

// Hands counts the shard's hands among the first n.
func (s Share) Hands(n uint64) uint64 { return n/s.Fibers*s.Of(s.Fibers) + s.Of(n%s.Fibers) }

// OpsBelow counts the shard's ops among the first n.
func (s Share) OpsBelow(n uint64) uint64 {
	below := func(place uint64) uint64 {
		hand := place / s.Length
		whole := s.Hands(hand)
		return whole*s.Length + (s.Hands(hand+1)-whole)*(place%s.Length)
	}
	return below(n+s.Lead) - below(s.Lead)
}

// Turn gives the op whose due time an op takes. The hands that are dealt side by side take turns op by op, or each shard
// would get the whole rate in bursts, with only its part of the fibers. Ops trade times only within first to end.
func (s Share) Turn(op, first, end uint64) uint64 {
	hand, within := (op+s.Lead)/s.Length, (op+s.Lead)%s.Length
	seat := hand % s.Fibers
	from := hand - seat%s.Count
	to := min(from+min(s.Count, s.Fibers), hand-seat+s.Fibers, (end+s.Lead)/s.Length)
	if from = max(from, (first+s.Lead+s.Length-1)/s.Length); hand < from || hand >= to {
		return op
	}
	return from*s.Length + within*(to-from) + hand - from - s.Lead
}
