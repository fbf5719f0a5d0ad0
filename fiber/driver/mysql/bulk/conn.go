package bulk

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"strings"
)

// conn is a connection of the library's, with no pool around it that could send a statement again.
type conn struct{ driver.Conn }

// exec gives the number of rows that a statement stored or removed.
func (c conn) exec(ctx context.Context, statement string) (uint64, error) {
	result, err := c.Conn.(driver.ExecerContext).ExecContext(ctx, statement, nil)
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	return uint64(n), err
}

func (c conn) run(ctx context.Context, statement string) error {
	_, err := c.exec(ctx, statement)
	return err
}

// query gives each value as text, and NULL as null.
func (c conn) query(ctx context.Context, statement string) (table [][]string, err error) {
	rows, err := c.Conn.(driver.QueryerContext).QueryContext(ctx, statement, nil)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	values := make([]driver.Value, len(rows.Columns()))
	for {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return table, nil
		} else if err != nil {
			return nil, err
		}
		row := make([]string, len(values))
		for i, v := range values {
			var text sql.NullString
			if err := text.Scan(v); err != nil {
				return nil, err
			}
			if row[i] = text.String; !text.Valid {
				row[i] = null
			}
		}
		table = append(table, row)
	}
}

// null is a text that no name can be.
const null = "\x00"

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
