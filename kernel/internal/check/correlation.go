package check

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// reading is how a function turns a random word into a draw. Draws that read a word in different ways are independent.
type reading uint8

const (
	// byFraction scales the word, so it goes by the high bits.
	byFraction reading = iota + 1
	// byRemainder divides the word. Two remainders are related if their divisors have a factor in common.
	byRemainder
	// byStream starts a stream of words from it, which differs for each function.
	byStream
)

// drawers are the functions that draw from their first argument, and whether they hash it first.
var drawers = map[string]struct {
	reading
	hashes bool
}{
	"unit_interval": {byFraction, false}, "scale_range": {byFraction, false}, "coin_flip": {byFraction, false},
	"hash_interval": {byFraction, true}, "unfair_coin": {byFraction, true}, "chance": {byFraction, true},
	"one_of_weighted": {byFraction, true}, "zipf_rank": {byFraction, true},
	"mod": {byRemainder, false}, "u64_mod": {byRemainder, false}, "mod_wire": {byRemainder, false},
	"hash_range": {byRemainder, true}, "one_of": {byRemainder, true}, "fair_coin": {byRemainder, true},
	"weighted_strings": {byFraction, false}, "weighted_u64": {byFraction, false}, "weighted_pick": {byFraction, false},
	"alias_sample": {byFraction, false}, "histribution": {byFraction, false},
	"lognormal": {byStream, true}, "poisson": {byStream, true}, "binomial": {byStream, true}, "gamma": {byStream, true}, "beta": {byStream, true},
}

// maxCompared bounds the draws from one word that each further one is compared with.
const maxCompared = 100

// warnOfCorrelation points out each wire that draws from the same random word as an earlier one. It passes over two
// draws that are the same, and a wire that is computed from another's draw, since those are meant to agree.
func (c *checker) warnOfCorrelation() {
	type source struct {
		word int
		reading
		law string
	}
	numbers, users := numbering{map[*graph.Node]int{}, map[string]int{}}, map[*graph.Node]*graph.Node{}
	for _, n := range c.graph.Nodes {
		numbers.add(n)
		for _, a := range n.Args {
			if a.Node.Wire == n.Wire {
				users[a.Node] = n
			}
		}
	}
	// A bare fraction is only a step to a distribution, so it is that which tells two draws apart.
	identity := func(n *graph.Node) int {
		if user := users[n]; user != nil && n.Decl.Name == "unit_interval" {
			n = user
		}
		return numbers.of[n]
	}
	earlier := map[source][]*graph.Node{}
	for _, n := range c.graph.Nodes {
		drawer := drawers[builtinName(n)]
		if drawer.reading == 0 || !n.Args[0].Node.Varies || !drawer.hashes && builtinName(n.Args[0].Node) != "hash" {
			continue
		}
		from := source{numbers.of[n.Args[0].Node], drawer.reading, ""}
		if drawer.reading == byStream {
			from.law = n.Decl.Name
		}
		if drawer.hashes {
			from.word = numbers.number(callKey("hash", n.Args[:1], numbers))
		}
		others := earlier[from]
		if slices.ContainsFunc(others, func(other *graph.Node) bool { return identity(other) == identity(n) }) {
			continue
		}
		if i := slices.IndexFunc(others, func(other *graph.Node) bool {
			return other.Wire != n.Wire && (drawer.reading != byRemainder || shareFactor(divisorOf(other), divisorOf(n)))
		}); i >= 0 {
			c.warnOfPair(others[i], n)
		}
		if len(others) < maxCompared {
			earlier[from] = append(others, n)
		}
	}
}

func (c *checker) warnOfPair(first, second *graph.Node) {
	d := c.top.names[second.Wire]
	if d == nil || !d.bound { // It is a hole, or comes from an outer scope, which has had its own warning.
		if second.Unnamed {
			c.warn(second.Pos.Errorf("%s is drawn from the same input as '%s', so the two are correlated", second.Wire, first.Wire).
				WithHint(`give it an input of its own, such as rand("label")`))
		}
		return
	}
	c.warn(d.Errorf("'%s' is drawn from the same input as '%s', so the two are correlated", second.Wire, first.Wire).
		WithHint(fmt.Sprintf("give it an input of its own, such as rand(%q); if they are meant to agree, compute one from the other", second.Wire)))
}

// builtinName is the name of the built-in that a node calls, or empty.
func builtinName(n *graph.Node) string {
	switch {
	case n.Kind != graph.Call || n.Decl != library.Lookup(n.Decl.Name):
		return ""
	case n.Decl.Name == "scatter" || n.Decl.Name == "splitmix64":
		return "hash"
	default:
		return n.Decl.Name
	}
}

// divisorOf gives the divisor of a draw by remainder, which for an extern is its default, or 1 if it is not known.
func divisorOf(n *graph.Node) uint64 {
	var known []value.Value
	switch {
	case n.Decl.Name == "fair_coin":
		return 2
	case n.Decl.Name == "one_of":
		return uint64(len(n.Call.Consts))
	case len(n.Args) > 1:
		known = n.Args[1].Node.Values
	default:
		known = n.Call.Consts
	}
	if len(known) == 0 || known[0].Type != value.U64 {
		return 1
	}
	return max(known[0].Word, 1)
}

func shareFactor(a, b uint64) bool {
	return new(big.Int).GCD(nil, nil, new(big.Int).SetUint64(a), new(big.Int).SetUint64(b)).BitLen() > 1
}

// numbering gives one number to the nodes that are sure to have one value.
type numbering struct {
	of    map[*graph.Node]int
	byKey map[string]int
}

func (m numbering) number(key string) int {
	if m.byKey[key] == 0 {
		m.byKey[key] = len(m.byKey) + 1
	}
	return m.byKey[key]
}

func (m numbering) add(n *graph.Node) {
	var key string
	switch {
	case n.Kind == graph.Literal:
		key = fmt.Sprintf("%#v", n.Values)
	case builtinName(n) == "hash":
		key = callKey("hash", n.Args, m)
	case n.Kind == graph.Call && n.Traits&fn.Impure == 0 && (builtinName(n) != "" || n.Decl.Origin == fn.Adapter):
		key = fmt.Sprintf("%s %v %#v", callKey(n.Decl.Name, slices.Concat(n.Args, n.Late), m), n.Types, n.Call.Consts)
	default:
		key = fmt.Sprintf("%p", n)
	}
	m.of[n] = m.number(key)
}

func callKey(name string, args []graph.Ref, m numbering) string {
	key := []byte(name)
	for _, a := range args {
		key = fmt.Appendf(key, " %d.%d", m.of[a.Node], a.Port)
	}
	return string(key)
}
