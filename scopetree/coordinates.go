package scopetree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// Coordinate is an iteration value: what one of a scope's externs holds for this turn of a loop.
type Coordinate struct {
	Name  string
	Value kernel.Value
}

// At gives the same child for one turn of a loop. Each coordinate fills a declared extern, which is then frozen.
func (p *Prepared) At(coords ...Coordinate) *Prepared {
	at := *p
	at.coords = slices.Clone(coords)
	return &at
}

func (p *Prepared) checkCoordinates() error {
	for _, c := range p.coords {
		if w, ok := p.program.Wire(c.Name); !ok || w.Kind != kernel.Extern {
			return fmt.Errorf("%w: the iteration value '%s' needs an extern of that name", kernel.ErrUnknownWire, c.Name)
		}
	}
	return nil
}

// Coordinates is the scope's coordinate path: its own iteration values, and then those of its ancestors, outwards.
func (s *Scope) Coordinates() []Coordinate {
	var path []Coordinate
	for ; s != nil; s = s.parent {
		path = append(path, s.coords...)
	}
	return path
}

func iterationValue(coords []Coordinate, name string) (link.Source, bool) {
	for _, c := range coords {
		if c.Name == name {
			return link.Copy(c.Value), true
		}
	}
	return link.Source{}, false
}

// Blame puts the scope's iteration values, outermost first, before an error.
func (s *Scope) Blame(err error) error {
	var tuple []string
	for ; s != nil; s = s.parent {
		own := make([]string, len(s.coords))
		for i, c := range s.coords {
			own[i] = c.Name + "=" + c.Value.String()
		}
		tuple = append(own, tuple...)
	}
	return fmt.Errorf("activation (%s): %w", strings.Join(tuple, ", "), err)
}
