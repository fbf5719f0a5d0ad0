package graph

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/library/hashing"
	"github.com/pdrun/pdrun/kernel/internal/library/jsonfn"
	"github.com/pdrun/pdrun/kernel/internal/library/text"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Fuse is Node Fusion: it rewrites neighbouring calls into one that has the same type, value and lifecycle. The
// absorbed nodes stay for their other users, or for Prune.
func (g *Graph) Fuse() error {
	for _, n := range g.Nodes {
		var err error
		switch {
		case n.calls("hash"):
			err = fuseHash(n)
		case n.calls("json_object"):
			err = fuseObject(n)
		case n.Kind == Call && n.Decl.Origin == fn.Adapter && n.Types[0] == value.UUID && n.Args[0].Node.calls("hashed_uuid"):
			err = n.become(text.HashedUUIDBytes(), n.Args[0].Node.Args, "hashed_uuid and its conversion")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// calls reports whether n is a plain call of the named built-in: one that is cached, and whose constants are known.
func (n *Node) calls(name string) bool {
	return n.Kind == Call && n.Decl.Name == name && n.Decl == library.Lookup(name) &&
		n.Late == nil && n.Traits&fn.Volatile == 0
}

// fuseHash saves a pass over a column when the hashed word is a sum or an xor.
func fuseHash(n *Node) error {
	switch inner := n.Args[0].Node; {
	case inner.calls("u64_add"):
		return n.become(hashing.HashAdd(), inner.Args, "hash and u64_add")
	case inner.calls("u64_xor"):
		return n.become(hashing.HashXor(), inner.Args, "hash and u64_xor")
	default:
		return nil
	}
}

// fuseObject writes an object whose keys are known straight to text, with nothing to merge.
func fuseObject(n *Node) error {
	var keys []string
	var members []Ref
	for _, a := range n.Args {
		if !a.Node.calls("json_with") {
			return nil
		}
		keys, members = append(keys, a.Node.Call.Str(0)), append(members, a.Node.Args[0])
	}
	if len(slices.Compact(slices.Sorted(slices.Values(keys)))) < len(keys) {
		return nil
	}
	return n.become(jsonfn.Object(keys), members, "json_object and its json_with members")
}

func (n *Node) become(decl *fn.Decl, args []Ref, fused string) (err error) {
	n.Decl, n.Args, n.Fused, n.Traits = decl, args, fused, decl.Traits
	n.Call = fn.Call{}
	for _, a := range args {
		n.Call.Wires = append(n.Call.Wires, a.Type())
	}
	n.Body, err = decl.Make(&n.Call)
	return err
}
