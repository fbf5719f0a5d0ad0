package mysql

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// effect is what some SQL does, as far as its text shows. It has to be known beforehand, because the library gives either
// a statement's rows or its count of affected rows, and never says whether a transaction is open.
type effect uint8

const (
	// unknown is that of a call, a block, several statements and all the rest. The server is asked afterwards.
	unknown effect = iota
	reads
	writes
	// returns writes, and gives rows.
	returns
)

// command is SQL that has been looked at.
type command struct {
	effect  effect
	control sqllex.Control
	// uses says that it may change the default database, which prepared statements would not follow.
	uses bool
}

func inspect(sql string) (c command) {
	dialect := sqllex.MySQL()
	var first, previous string
	var several bool
	for rest := sql; rest != ""; {
		t, _ := dialect.Scan(rest) // The server reports a quote that is never closed.
		if rest = rest[len(t.Text):]; t.Kind == sqllex.Blank || t.Kind == sqllex.Comment {
			continue
		}
		is := func(word string) bool { return len(word) == len(t.Text) && strings.EqualFold(t.Text, word) }
		switch {
		case first == "":
			first = strings.ToUpper(t.Text)
			c.effect = effectOf(first)
		case previous == ";" && !is(";"):
			several = true
		case c.effect == writes && is("RETURNING") && previous != ".":
			c.effect = returns
		case c.effect == reads && (is("INTO") || previous == ")" && (is("UPDATE") || is("DELETE"))):
			c.effect = unknown
		}
		c.uses = c.uses || is("USE") && (previous == "" || previous == ";")
		previous = t.Text
	}
	if several || c.effect == unknown {
		c.effect, c.control = unknown, dialect.Control(sql)
	}
	return c
}

func effectOf(verb string) effect {
	switch verb {
	case "SELECT", "(", "WITH", "VALUES", "TABLE", "SHOW", "DO":
		return reads
	case "INSERT", "UPDATE", "DELETE", "REPLACE":
		return writes
	default:
		return unknown
	}
}

// refuse stops SQL that a wire has pasted, where a check refuses the same when it is written out.
func (c command) refuse(role workload.Role) error {
	switch {
	case role == workload.Statement && c.control.Bound != "":
		return fail.Bind(fmt.Errorf("%s would end the transaction that it is a part of", c.control.Bound))
	case role == workload.Whole && c.control.Stray != "":
		return fail.Bind(errors.New(c.control.Stray + " needs other ops on the same connection; list the statements under 'transaction:' in one op"))
	default:
		return nil
	}
}
