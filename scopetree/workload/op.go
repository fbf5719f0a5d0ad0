package workload

import "github.com/pdrun/pdrun/scopetree/workload/plan"

// These are what a driver reads and declares.
type (
	// Op is an operation's template: its Name, the Settings of its adapter, its Fields, and the Holes in those.
	Op = plan.Op
	// Field is a named part of an op: a scalar with a Template, or a map or a list with Fields of its own.
	Field = plan.Field
	// Template is text with holes.
	Template = plan.Template
	// Segment is literal text or, if Hole is not negative, the value of that hole.
	Segment = plan.Segment
	// Text is a piece of the file, and the byte offset at which it is written there.
	Text = plan.Text
	// Declaration is what a driver says about itself: its settings, its fields and where its secrets are.
	Declaration = plan.Declaration
	// FieldDeclaration is how one field of a driver's ops is read.
	FieldDeclaration = plan.FieldDeclaration
	// Role says which call of a transaction an op stands for.
	Role = plan.Role
)

// The roles of an Op. Whole is that of any op outside a transaction.
const (
	Whole     = plan.Whole
	Begin     = plan.Begin
	Statement = plan.Statement
	Commit    = plan.Commit
	Rollback  = plan.Rollback
)

// The kinds of a Field. A Plain scalar is a number, a bool or null, and its text is as JSON would have it.
const (
	String = plan.String
	Plain  = plan.Plain
	Map    = plan.Map
	List   = plan.List
)
