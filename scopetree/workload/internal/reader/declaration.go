package reader

import (
	"maps"
	"slices"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

const (
	// defaultAdapter is that of an op that names none.
	defaultAdapter = "stdout"
	// textField is the field that an op has when it is written as bare text.
	textField = "stmt"
)

// commonFields are how the fields of a driver that declares none are read.
func commonFields() []plan.FieldDeclaration {
	return []plan.FieldDeclaration{
		{Name: textField, Alone: true, SQL: sqllex.Postgres()},
		{Name: "raw", Alone: true}, {Name: "prepared", Alone: true}, {Name: "transaction", Alone: true},
		{Name: "uri", Alone: true}, {Name: "url", Alone: true},
		{Name: "copy", Batch: true}, {Name: "columns", Columns: true},
	}
}

// declarations has an entry for each adapter that the options name in either way.
func (o Options) declarations(host plan.Host) map[string]plan.Declaration {
	all := map[string]plan.Declaration{}
	for name, settings := range o.Adapters {
		d, fields := plan.Declaration{Settings: settings}, host.Declarations[name].Fields
		if slices.ContainsFunc(fields, func(f plan.FieldDeclaration) bool { return f.Steps }) { // No common field has steps.
			d.Fields = fields
		}
		all[name] = d
	}
	maps.Copy(all, o.Declarations)
	return all
}

// declarationOf says how to read an adapter's ops, even if the adapter is unknown.
func (r *reader) declarationOf(adapter string) plan.Declaration {
	d := r.Declarations[adapter]
	if d.Fields == nil {
		d.Fields = commonFields()
	}
	return d
}

// fieldsOf gives the common fields and those that the adapters declare, for text whose own adapter is not known yet.
func (r *reader) fieldsOf(adapters []string) []plan.FieldDeclaration {
	fields := commonFields()
	for _, adapter := range adapters {
		fields = append(fields, r.Declarations[adapter].Fields...)
	}
	return fields
}
