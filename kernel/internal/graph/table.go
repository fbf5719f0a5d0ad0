package graph

// Table is a table's columns as functions of its row. Their nodes are never run where they stand: whatever reads a
// column copies those that vary, and puts its own row in place of the coordinate.
type Table struct {
	Name string
	// Parent is the table for each of whose rows this one has some, or nil.
	Parent *Table
	// Row is the coordinate that counts the rows. The results below may also read those of the ancestors.
	Row *Node
	// Rows is the number of rows, in one row of the parent if there is one. It is a u64, and never None.
	Rows Ref
	// Wires are what other tables and inner scopes can read, and Columns what a row shows.
	Wires   map[string]Ref
	Columns []Wire
}

// Lineage lists the table's ancestors from the top, and then the table.
func (t *Table) Lineage() []*Table {
	if t == nil {
		return nil
	}
	return append(t.Parent.Lineage(), t)
}

// Like makes a node that computes what n does, and has no arguments yet.
func Like(n *Node) *Node {
	return &Node{
		Kind: n.Kind, Types: n.Types, Wire: n.Wire, Pos: n.Pos, Values: n.Values,
		Decl: n.Decl, Call: n.Call, Body: n.Body, Traits: n.Traits, Fused: n.Fused, Numeral: n.Numeral,
		Digits: n.Digits, Exact: n.Exact, Truth: n.Truth, FoldedFrom: n.FoldedFrom,
	}
}
