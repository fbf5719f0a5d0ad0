package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/tile"
)

// template is a tile's body, with the templates that it splices in their places.
type template struct {
	*syntax.Tile
	pieces []tile.Piece
}

func (c *checker) declareTile(e *env, s *syntax.Tile) {
	t := &template{Tile: s}
	d := c.bind(e, s.Name, func() graph.Ref {
		defer c.nameTile(s, len(c.errs))
		pieces, err := tile.Parse(s, c.TileDelims, c.TileSigil)
		if err != nil {
			return c.fail(err)
		}
		t.pieces = pieces
		return c.tile(e, t)
	})
	d.bound = c.parent == nil || e != c.top
	e.unit.templates[d] = t
}

// nameTile puts the tile's name before the new errors that lie within it.
func (c *checker) nameTile(s *syntax.Tile, before int) {
	fresh := slices.Clone(c.errs[before:])
	c.errs = c.errs[:before]
	for _, err := range fresh {
		if err.Pos.File == s.File && err.Pos.Offset >= s.Offset && err.Pos.Offset <= s.End {
			err.Err = fmt.Errorf("tile '%s': %w", s.Text, err.Err)
		}
		c.fail(err)
	}
}

func (c *checker) tile(e *env, t *template) graph.Ref {
	var ok bool
	if t.pieces, ok = c.splice(e, t, t.pieces, nil); !ok {
		return graph.Ref{}
	}
	checked := t.Encoding == "json" && !t.InString
	if checked {
		if err := tile.Fault(string(skeleton(nil, t.pieces))); err != nil {
			return c.fail(t.Body.Errorf("with 0 in each hole, the body is %w", err))
		}
	}
	l := &tileBuilder{c: c, e: e, tile: t.Tile, budget: maxUnrolled, quotes: quotes{inString: t.InString}}
	l.add(t.pieces)
	ref := l.finish()
	if !checked || l.raw || !ref.OK() {
		return ref
	}
	const hint = "look at each arm of its branches, and at its projections with no tuples and with two"
	switch tile.Judge(l.shape) {
	case tile.Always:
		return ref
	case tile.Never:
		return c.fail(t.Body.Errorf("it is not valid JSON once its directives are carried out").WithHint(hint))
	case tile.Sometimes:
		c.warn(t.Errorf("tile '%s': a row fails where this is not valid JSON", t.Text).WithHint(hint))
	case tile.Unknown:
	}
	return c.text(tile.Validate(), t.Pos, ref)
}

// splice replaces each hole that names an earlier tile of the same encoding. It fails if that tile has an error.
func (c *checker) splice(e *env, t *template, pieces, out []tile.Piece) (_ []tile.Piece, ok bool) {
	ok = true
	inner := func(pieces []tile.Piece) []tile.Piece {
		pieces, fine := c.splice(e, t, pieces, nil)
		ok = ok && fine
		return pieces
	}
	for _, p := range pieces {
		switch p := p.(type) {
		case *tile.Hole:
			if d := c.spliced(e, t, p); d != nil {
				ok = c.resolve(d, p.Expr.Position()).OK() && ok
				other := e.unit.templates[d].pieces
				c.weigh(p.Expr.Position(), other)
				out = append(out, other...)
				continue
			}
		case *tile.Branch:
			p.Then, p.Else = inner(p.Then), inner(p.Else)
		case *tile.Projection:
			p.Body = inner(p.Body)
		case tile.Members:
			out = append(out, tile.Members(inner(p)))
			continue
		}
		out = append(out, p)
	}
	return out, ok
}

func (c *checker) spliced(e *env, t *template, h *tile.Hole) *declaration {
	if name, ok := h.Expr.(*syntax.Name); ok && h.Bare {
		d := e.names[name.Text]
		if other := e.unit.templates[d]; other != nil && other.Encoding == t.Encoding && other.Offset < t.Offset {
			return d
		}
	}
	return nil
}

// weigh counts pieces that are written once more against the limits, as splices can double a template at each step.
func (c *checker) weigh(at diag.Pos, pieces []tile.Piece) {
	for _, p := range pieces {
		switch c.exprs++; p := p.(type) {
		case tile.Text:
			c.expanded += len(p)
		case *tile.Branch:
			c.weigh(at, p.Then)
			c.weigh(at, p.Else)
		case *tile.Projection:
			c.expanded += len(p.Space.Text) + len(p.Separator)
			c.weigh(at, p.Body)
		case tile.Members:
			c.weigh(at, p)
		}
	}
	if c.exprs > maxExprs {
		c.refuse(at, "expressions and pieces of tiles, with its splices expanded", maxExprs)
	}
	if c.expanded > maxExpanded {
		c.refuse(at, "MiB of tile text, counted at each use", maxExpanded>>20)
	}
}

// skeleton appends the text with 0 in each hole, the first arm of each branch, and each projection once.
func skeleton(dst []byte, pieces []tile.Piece) []byte {
	for _, p := range pieces {
		switch p := p.(type) {
		case tile.Text:
			dst = append(dst, p...)
		case *tile.Hole:
			dst = append(dst, '0')
		case *tile.Branch:
			dst = skeleton(dst, p.Then)
		case *tile.Projection:
			dst = skeleton(dst, p.Body)
		case tile.Members:
			dst = append(dst, strings.TrimSuffix(string(skeleton(nil, p)), ",")...)
		}
	}
	return dst
}
