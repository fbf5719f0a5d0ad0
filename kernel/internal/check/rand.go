package check

import (
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library/hashing"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// The keys are names of an env that no source can spell, so nested graphs capture them as they do any wire.
const (
	// rowKey is a hash of all that identifies the row, and so all that rand knows of it.
	rowKey = "(row)"
	// scopeKey is the part of it that is fixed for the scope: the seed, and the variables of the traversals around.
	scopeKey = "(scope)"
)

// wordOf gives a whole number's own word, 0 for None, and otherwise a hash of the value's text.
var wordOf = &fn.Decl{
	Name: "rand", Sig: "(input: any) -> u64", Traits: fn.SeesNone | fn.NeverNone,
	Body: fn.General(func(r *fn.Row) error {
		r.SetWord(0, keyWord(r.Arg(0)))
		return nil
	}).Tuned(func(out *value.Column, in []*value.Column) error {
		if t := in[0].Type; t.IsWord() && t.IsInteger() {
			copy(out.Words, in[0].Words)
			return nil
		}
		for i := range out.Words {
			out.Words[i] = keyWord(in[0].Value(i))
		}
		return nil
	}),
}

// seedWordOf is wordOf, but a whole number is the same seed however it is spelt or typed.
var seedWordOf = &fn.Decl{Name: wordOf.Name, Sig: wordOf.Sig, Traits: wordOf.Traits, Body: fn.General(func(r *fn.Row) error {
	v := r.Arg(0)
	for _, t := range []value.Type{value.U64, value.I64} {
		if isOwnWord(v) {
			break
		}
		if whole, err := Assigned(v.String(), t); err == nil {
			v = whole
		}
	}
	r.SetWord(0, keyWord(v))
	return nil
})}

func isOwnWord(v value.Value) bool { return v.IsNone() || v.Type.IsWord() && v.Type.IsInteger() }

func keyWord(v value.Value) uint64 {
	if isOwnWord(v) {
		return v.Word
	}
	return hashing.Text(v.String())
}

// draw checks a call of rand, which costs one hash: the row's key is shared by all the calls.
func (c *checker) draw(e *env, x *syntax.Call, decl *fn.Decl) graph.Ref {
	const hint = `name what is drawn, as in rand("age")`
	if len(x.Args) != 1 {
		return c.fail(x.Errorf("'rand' takes 1 argument, a label, not %d", len(x.Args)).WithHint(hint))
	}
	c.draws = true
	label := c.expr(e, x.Args[0].Value).ref
	if label.OK() && label.Type() != value.Str {
		return c.fail(x.Args[0].Value.Position().Errorf("%w: the label of 'rand' is text, not %s", value.ErrTypeMismatch, label.Type()).WithHint(hint))
	}
	return c.mix(x.Pos, c.name(e, &syntax.Name{Pos: x.Pos, Text: rowKey}).ref, c.apply(decl, x.Pos, label))
}

// mix gives the key that adds a word to another key.
func (c *checker) mix(at diag.Pos, key, word graph.Ref) graph.Ref {
	return c.builtin("hash", at, c.builtin("u64_xor", at, key, word))
}

// declareKey declares a key, which is built if something draws from it. It stays out of e.order, so it is no wire.
func (c *checker) declareKey(e *env, name string, build func() graph.Ref) {
	e.names[name] = &declaration{Name: syntax.Name{Text: "rand"}, env: e, owner: c, role: graph.ComputedWire, build: build}
}

// shareRow gives a module's expansion the row of its caller.
func (c *checker) shareRow(e *env) {
	c.declareKey(e, rowKey, func() graph.Ref { return c.name(e.caller, &syntax.Name{Text: rowKey}).ref })
}

// declareRow declares the keys of a program, or of a traversal's body.
func (c *checker) declareRow(stmts []syntax.Stmt) {
	var at diag.Pos
	c.declareKey(c.top, scopeKey, func() graph.Ref {
		if c.parent == nil {
			return c.builtin("hash", at, c.apply(seedWordOf, at, c.seed()))
		}
		key, _ := c.inherit(&syntax.Name{Text: scopeKey})
		for _, element := range c.elements[len(c.parent.elements):] {
			key = c.mix(at, key, c.apply(wordOf, at, c.top.names[element.Name].ref))
		}
		return key
	})
	c.declareKey(c.top, rowKey, func() graph.Ref {
		key := c.name(c.top, &syntax.Name{Text: scopeKey}).ref
		for _, word := range c.rowWords(stmts) {
			key = c.mix(at, key, word)
		}
		return key
	})
}

// rowWords are the declared inputs, even those that the host has fixed, or else the cycle.
func (c *checker) rowWords(stmts []syntax.Stmt) (words []graph.Ref) {
	if c.Stanza {
		return []graph.Ref{c.cycle().Result()}
	}
	seen := map[string]bool{}
	for _, stmt := range stmts {
		if s, ok := stmt.(*syntax.Input); ok {
			for _, slot := range s.Slots {
				if !seen[slot.Text] {
					seen[slot.Text], words = true, append(words, c.inputWord(slot.Name))
				}
			}
		}
	}
	if len(words) == 0 {
		words = append(words, c.cycle().Result())
	}
	for _, cursor := range c.cursors { // Each partition counts its cycles from 0, and together they must give the whole.
		words[0] = c.builtin("u64_add", cursor.Pos, words[0], c.cursorWire(cursor, "cursor__start_ordinal"))
	}
	return words
}

func (c *checker) inputWord(name syntax.Name) graph.Ref {
	for _, n := range c.graph.Coordinates {
		if n.Wire == name.Text {
			return n.Result()
		}
	}
	return c.apply(wordOf, name.Pos, c.name(c.top, &name).ref)
}
