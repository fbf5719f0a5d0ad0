package reader

import "slices"

// blockKeys are the settings of a phase that a block may give under its params.
func blockKeys() []string { return []string{"concurrency", "rate"} }

// withBlockSettings puts the settings of the ops' blocks before those of their phase. A phase has one value of each, so its
// ops must agree.
func (r *reader) withBlockSettings(ls layers, sources []opSource) layers {
	var chosen entries
	for _, key := range blockKeys() {
		first := slices.IndexFunc(sources, func(s opSource) bool { return s.params.get(key) != nil })
		if first < 0 {
			continue
		}
		giver := sources[first]
		own := giver.params[giver.params.index(key)]
		asks := func(s opSource) string { t, _ := r.lookup(ls.under(s.params), true, key); return t.Value }
		if other := slices.IndexFunc(sources, func(s opSource) bool { return asks(s) != asks(giver) }); other >= 0 {
			r.fail(own.key, "the phase '%s' has one '%s', but its blocks '%s' and '%s' differ in it: "+
				"select each with 'tags' in a phase of its own, and put those under 'parallel' to run them at once",
				ls.phase, key, giver.tags["block"], sources[other].tags["block"])
		}
		chosen = append(chosen, own)
	}
	return ls.under(chosen)
}
