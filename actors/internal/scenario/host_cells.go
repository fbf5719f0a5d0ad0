package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// HostCell is a wire of the host that may change, with its value when the phase started.
type HostCell struct {
	// Type is a keyword, such as "u64".
	Name, Type string
	Value      link.Plain
}

// hostWires names the wires of the host that a phase and the scopes around it may read, besides those that became params.
func (l *Level) hostWires(programs []*ops.Program) []string {
	w := l.walk
	var seen []*kernel.Program
	for _, op := range programs {
		seen = append(seen, op.Scope.Program())
	}
	for _, layer := range l.layers() {
		seen = append(seen, layer.Scope.Program())
	}
	return slices.DeleteFunc(w.host.Names(), func(name string) bool {
		_, isParam := w.Workload.Params[name]
		_, isUsed := w.Workload.HostWires[name]
		return isParam || !isUsed && !takesFromOutside(seen, name)
	})
}

// takesFromOutside reports whether some of the programs read a wire that none of them declares.
func takesFromOutside(programs []*kernel.Program, name string) bool {
	for _, p := range programs {
		if wire, ok := p.Wire(name); ok && wire.Kind != kernel.AutoExtern && wire.Kind != kernel.Extern {
			return false
		}
	}
	return slices.ContainsFunc(programs, func(p *kernel.Program) bool { _, ok := p.Wire(name); return ok })
}

// UnsendableHostWire names a wire of the host that the phase uses and that a cell in another process cannot stand for, or
// gives "".
func (l *Level) UnsendableHostWire(programs []*ops.Program) string {
	host := l.walk.host
	for _, name := range l.hostWires(programs) {
		wire, _ := host.Lookup(name)
		cells, _ := host.Sources(name) // A host that has ended has none.
		if wire.Volatile || wire.Type == kernel.Handle || len(cells) == 0 || host.IsNumeral(name) {
			return name
		}
	}
	return ""
}

// HostProgram is the source of a scope that stands for the coordinator's host. FillHost gives its wires their values.
func HostProgram(cells []HostCell, wires map[string]plan.HostWire) string {
	var src strings.Builder
	for i, c := range cells {
		if wires[c.Name].Shared {
			fmt.Fprintf(&src, "extern __start%d: %s\nshared %s: %[2]s := __start%[1]d\n", i, c.Type, c.Name)
		} else {
			fmt.Fprintf(&src, "extern %s: %s\n", c.Name, c.Type)
		}
	}
	return src.String()
}

// FillHost writes the first values to a scope of [HostProgram].
func FillHost(host *scopetree.Scope, cells []HostCell) error {
	for _, c := range cells {
		v, err := c.Value.Value()
		if err = errors.Join(err, host.SetWire(c.Name, v)); err != nil {
			return err
		}
	}
	return nil
}
