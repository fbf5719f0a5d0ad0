package plan

import (
	"slices"

	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// Declaration is what a driver says about itself, so that its ops can be read and run with no knowledge of its name.
type Declaration struct {
	// Settings names those that the driver takes from params, phases and overrides.
	Settings []string
	// Aliases gives, for each of the Settings that is another name for one, the setting that wins if both are given.
	Aliases map[string]string
	// Secrets, if set, finds those within a setting's value, as a DSN has its password. They are masked in all output.
	Secrets func(setting, value string) []string
	// Files, if set, names the files that the driver reads for an op, so that no output replaces one.
	Files func(op *Op) []string

	// Fields are those that an op may have. If there are any, an op with another field is refused.
	Fields []FieldDeclaration
	// OtherFields, if set, lets an op have fields of any name. It says why the driver ignores such a field in this op, or
	// gives "" if it is used. A name that looks like a misspelt key of the op itself is still refused.
	OtherFields func(op *Op) (whyIgnored string)

	// BorrowsArgs promises that a session keeps no argument, and no text or bytes taken from one, after Do returns. Their
	// memory is then used again, so an op need allocate nothing.
	BorrowsArgs bool
	// WhyLocal, if set, keeps a phase with such an op from going to workers. It is the reason, such as "it prints".
	WhyLocal string
	// WhyOpIsLocal, if set, gives such a reason for one op, or "".
	WhyOpIsLocal func(op *Op) string
}

// FieldDeclaration is how one field of a driver's ops is read.
type FieldDeclaration struct {
	Name string
	// Alone says that the field can be a whole op, so "- NAME: text" in a list of ops is that field, and not an op's name.
	Alone bool
	// Batch says that an op with this field covers many cycles in one call. The op's key batch says how many.
	Batch bool
	// Columns says that, in an op that takes batches, the field is a list of wires or a map from a column to its text. The
	// driver gets a list whose items have names.
	Columns bool
	// Steps says that the field lists the statements of a transaction, each of which has one of the Alone fields. A session
	// is asked to begin, to run each statement, and to commit or roll back: see [Op.Calls].
	Steps bool
	// SQL, if set, makes [column] in the field's text a capture, unless this dialect has it within quotes or a comment.
	SQL *sqllex.Dialect
}

// Field finds a declared field. It gives the zero FieldDeclaration for any other name.
func (d Declaration) Field(name string) FieldDeclaration {
	if i := slices.IndexFunc(d.Fields, func(f FieldDeclaration) bool { return f.Name == name }); i >= 0 {
		return d.Fields[i]
	}
	return FieldDeclaration{}
}
