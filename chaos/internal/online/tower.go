package online

import (
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/kernel"
)

// tower is three scopes, each within the last. The top has a rising cell of each kind, and the others have wires that
// equal those cells.
type tower struct {
	top, middle, leaf *actors.Scope
	gauges            []*gauge
	// views are the wires that the leaf can read. Each gauge has viewsPerGauge in a row.
	views []view
}

// view is a wire that equals a cell.
type view struct {
	wire  string
	gauge *gauge
}

const viewsPerGauge = 5

// newTower adds the bindings to the leaf. Nothing writes the cell zero: it makes a cone watch a second cell, and only then
// does a poll go by intent bits.
func newTower(r *round.Round, bindings string, opts ...kernel.Option) (*tower, error) {
	var top, middle, leaf strings.Builder
	top.WriteString("input cycle: u64\nshared zero := 0\nshared commits := 0\n")
	for i := range round.Pick(r.Rand, 0, 0, 60, 61, 62, 126) {
		fmt.Fprintf(&top, "shared idle%d := 0\n", i)
	}
	top.WriteString("shared word := 0\nshared other := 0\nextern knob: u64 = 0\nplace := cycle + 0\n")
	t := &tower{}
	for _, name := range []string{"word", "other", "knob", "place"} {
		g := &gauge{name: name, write: func(x uint64) error { return t.top.SetWire(name, x) }}
		if name == "place" {
			g.write = func(x uint64) error { return t.top.SetInputs(x) }
		}
		same := func() string { return round.Pick(r.Rand, " + 0", " + zero") }
		fmt.Fprintf(&middle, "%s_outer := %[1]s%s\n", name, same())
		fmt.Fprintf(&leaf, "%s_cached := %[1]s%s\n", name, same())
		fmt.Fprintf(&leaf, "%s_sibling := %[1]s_cached%s\n", name, same())
		fmt.Fprintf(&leaf, "%s_inner := %[1]s_outer%s\n", name, same())
		t.gauges = append(t.gauges, g)
		for _, suffix := range [viewsPerGauge]string{"", "_outer", "_cached", "_sibling", "_inner"} {
			t.views = append(t.views, view{name + suffix, g})
		}
	}
	var err error
	if t.top, err = r.Runtime.Root().Child("top", top.String(), r.Engine()); err != nil {
		return nil, err
	}
	if t.middle, err = t.top.Child("middle", middle.String(), r.Engine()); err != nil {
		return nil, err
	}
	t.leaf, err = t.middle.Child("leaf", leaf.String()+bindings, append(opts, r.Engine())...)
	return t, err
}

// anyScope picks a scope whose end takes the leaf with it.
func (t *tower) anyScope(r *round.Round) *actors.Scope {
	return round.Pick(r.Rand, t.top, t.middle, t.leaf)
}

// number reads a wire that holds a u64.
func number(v kernel.Value, err error) (uint64, error) {
	if err != nil {
		return 0, err
	}
	return kernel.As[uint64](v)
}

// expectCount checks a counter once nothing writes it.
func expectCount(r *round.Round, s *actors.Scope, name string, want uint64) {
	if got, err := number(s.Pull(name)); r.Expect(err) && got != want {
		r.Broke(round.CountsAddUp, "%d calls that each add 1 to %s succeeded\nthen %s read %d", want, name, s.Path(), got)
	}
	r.Checked(1)
}
