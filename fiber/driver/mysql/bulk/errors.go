package bulk

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

// The numbers of the server's warnings.
const (
	incompleteRollback = "1196"
	unsafeForBinlog    = "1592"
)

var errNoColumns = errors.New("none of its columns is given")

// checkWarnings makes an error of a warning about the last statement. Even a note may tell of a rounded value.
func (c conn) checkWarnings(ctx context.Context) error {
	rows, err := c.query(ctx, "SHOW WARNINGS")
	if rows = slices.DeleteFunc(rows, func(row []string) bool { return row[1] == unsafeForBinlog }); len(rows) == 0 {
		return err
	}
	// A note may only lead up to the warning that names the constraint.
	row := rows[max(slices.IndexFunc(rows, func(row []string) bool { return row[0] != "Note" }), 0)]
	return &mysql.MySQLError{Number: uint16(number(row[1])), Message: row[2]}
}

var (
	atRow      = regexp.MustCompile(` at row (\d+)$`)
	ofColumn   = regexp.MustCompile("(?:^Column|^Field| column) (?:'([^']*)'|(?:`[^`]*`\\.)*`([^`]*)`)(?: cannot be null| doesn't have a default value)?$")
	constraint = regexp.MustCompile("for key '([^']*)'$|CONSTRAINT `([^`]*)`|^Check constraint '([^']*)'")
)

// refusal is the server's error, without the number of the row in its statement.
type refusal struct {
	text  string
	cause *mysql.MySQLError
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.cause }

// failure places an error in a table. Before counts the rows that earlier statements sent there.
func failure(table string, before uint64, err error) error {
	if err == nil {
		return nil
	}
	if placed, ok := errors.AsType[*tableload.Error](err); ok {
		return placed
	}
	e := &tableload.Error{Table: table, Err: err}
	server, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return e
	}
	text := server.Message
	if m := atRow.FindStringSubmatch(text); m != nil {
		text, e.Row = strings.TrimSuffix(text, m[0]), before+uint64(number(m[1]))
	}
	if m := ofColumn.FindStringSubmatch(text); m != nil {
		e.Column = cmp.Or(m[1:]...)
	}
	if m := constraint.FindStringSubmatch(text); m != nil {
		e.Constraint = cmp.Or(m[1:]...)
	}
	e.SQLState, e.Err = strings.Trim(string(server.SQLState[:]), "\x00"), refusal{text, server}
	return e
}
