package stanza

// Table is a set of rows, each a function of its number. Its names resolve in the scope that declares it.
type Table struct {
	// Per, if set, names the table for each of whose rows this one has some.
	Name, Per string
	// Offset is where the table is written in the document.
	Offset int
	// Rows is an expression. That of a Per table is evaluated in the parent's row.
	Rows Source
	// Bindings is Polydat source.
	Bindings Source
	// Columns are what a row shows. If there are none, it shows every binding.
	Columns []Column
}

// Source is Polydat text, and where it is written in the document.
type Source struct {
	Text   string
	Offset int
}

// Column is an expression in a table's row, under a name that may be any text.
type Column struct {
	Name  string
	Value Source
}
