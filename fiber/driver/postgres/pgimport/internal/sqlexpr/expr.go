// Package sqlexpr parses PostgreSQL's expressions into trees with few kinds of node: lists, BETWEEN, CASE and COALESCE
// become comparisons, AND, OR and If.
package sqlexpr

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// Kind is the class of a node.
type Kind uint8

// The kinds of node. Text and Args hold what is noted.
const (
	Unknown  Kind = iota // What could not be parsed.
	Column               // Its name.
	Variable             // Its name, which may have dots.
	Literal              // Its value, which for a bool is true or false.
	Null
	Query    // Its words in lower case, between spaces.
	Call     // The function's name, and its arguments.
	Cast     // The type, and the value.
	Array    // The items.
	Operator // The operator, and two operands.
	And
	Or
	Not
	IsNull
	IsTrue
	If // The condition and two values.
)

// Expr is a node.
type Expr struct {
	Kind Kind
	Text string
	Args []*Expr
	// SQL means the same as the node, and may stand as an operand.
	SQL string
	// Tokens are those of a Query.
	Tokens []sqllex.Token
}

// Bare looks through casts.
func (e *Expr) Bare() *Expr {
	for e.Kind == Cast {
		e = e.Args[0]
	}
	return e
}

// Has reports whether the tree has a node of one of these kinds.
func (e *Expr) Has(kinds ...Kind) bool {
	return slices.Contains(kinds, e.Kind) || slices.ContainsFunc(e.Args, func(a *Expr) bool { return a.Has(kinds...) })
}

// Columns names the columns in the tree, each once.
func (e *Expr) Columns() []string {
	if e.Kind == Column {
		return []string{e.Text}
	}
	var names []string
	for _, a := range e.Args {
		for _, name := range a.Columns() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Named makes a [Column].
func Named(name string) *Expr {
	return &Expr{Kind: Column, Text: name, SQL: `"` + strings.ReplaceAll(name, `"`, `""`) + `"`}
}

// Value makes a [Literal].
func Value(text string) *Expr {
	return &Expr{Kind: Literal, Text: text, SQL: "E'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(text) + "'"}
}

// Apply makes an [Operator].
func Apply(op string, a, b *Expr) *Expr {
	return &Expr{Kind: Operator, Text: op, Args: []*Expr{a, b}, SQL: "(" + a.SQL + " " + op + " " + b.SQL + ")"}
}

// Join makes an [And] or an [Or], which with no arguments is true or false.
func Join(kind Kind, args ...*Expr) *Expr {
	word, sql := " AND ", "(true"
	if kind == Or {
		word, sql = " OR ", "(false"
	}
	e := &Expr{Kind: kind}
	parts := []string{sql}
	for _, a := range args {
		if parts = append(parts, a.SQL); a.Kind == kind {
			e.Args = append(e.Args, a.Args...)
		} else {
			e.Args = append(e.Args, a)
		}
	}
	e.SQL = strings.Join(parts, word) + ")"
	return e
}

// Test makes a [Not], an [IsNull] or an [IsTrue].
func Test(kind Kind, a *Expr) *Expr {
	sql := map[Kind]string{Not: "NOT " + a.SQL, IsNull: a.SQL + " IS NULL", IsTrue: a.SQL + " IS TRUE"}[kind]
	return &Expr{Kind: kind, Args: []*Expr{a}, SQL: "(" + sql + ")"}
}

// Choose makes an [If].
func Choose(condition, a, b *Expr) *Expr {
	return &Expr{Kind: If, Args: []*Expr{condition, a, b}, SQL: "(CASE WHEN " + condition.SQL + " THEN " + a.SQL + " ELSE " + b.SQL + " END)"}
}

const operatorBytes = "+-*/<>=~!@#%^&|?:"

// Tokens scans SQL, drops blanks and comments, and joins the bytes of each operator. The Value of a word is its lower
// case, and that of a symbol is its text.
func Tokens(sql string) []sqllex.Token {
	var tokens []sqllex.Token
	dialect, joins := sqllex.Postgres(), false
	for sql != "" {
		t, _ := dialect.Scan(sql) // A quote that is never closed is a symbol that no rule takes.
		sql = sql[len(t.Text):]
		part := t.Kind == sqllex.Symbol && strings.Contains(operatorBytes, t.Text)
		switch {
		case t.Kind == sqllex.Blank || t.Kind == sqllex.Comment:
		case part && joins:
			last := &tokens[len(tokens)-1]
			last.Text += t.Text
			last.Value = last.Text
		default:
			if t.Kind == sqllex.Word || t.Kind == sqllex.Symbol {
				t.Value = strings.ToLower(t.Text)
			}
			tokens = append(tokens, t)
		}
		joins = part
	}
	return tokens
}

// Is reports whether the token is one of these keywords or symbols.
func Is(t sqllex.Token, texts ...string) bool {
	return (t.Kind == sqllex.Word || t.Kind == sqllex.Symbol) && slices.Contains(texts, t.Value)
}
