package mysql

import (
	sqldriver "database/sql/driver"
	"fmt"

	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// maxPrepared bounds a connection's statements, since raw wires can make any number, and by default all of a server's
// clients may have 16,382 between them. The rest are prepared for each use.
const maxPrepared = 128

// request is a prepared statement of the library's, or a [textRequest].
type request interface {
	Exec(args []sqldriver.Value) (sqldriver.Result, error)
	Query(args []sqldriver.Value) (sqldriver.Rows, error)
	Close() error
}

// textRequest is SQL that is sent as it is.
type textRequest struct {
	conn libraryConn
	sql  string
}

func (t textRequest) Exec([]sqldriver.Value) (sqldriver.Result, error) {
	return t.conn.Exec(t.sql, nil)
}
func (t textRequest) Query([]sqldriver.Value) (sqldriver.Rows, error) {
	return t.conn.Query(t.sql, nil)
}
func (textRequest) Close() error { return nil }

// prepared is SQL that is ready to be sent.
type prepared struct {
	command
	request
}

func (c *connection) execute(p *plan, args []kernel.Value) (err error) {
	b := &c.binding
	if err := b.bind(p.Statement, args); err != nil {
		return err
	}
	ready, ok := c.prepared[string(b.key)]
	if !ok {
		if ready, err = c.prepare(p.Statement, args); err != nil {
			return err
		}
		if _, isText := ready.request.(textRequest); isText || len(c.prepared) >= maxPrepared {
			defer ready.Close()
		} else {
			c.prepared[string(b.key)] = ready
		}
	}
	if err := ready.refuse(p.Role); err != nil {
		return err
	}
	if err = c.send(p, ready); ready.uses || errorNumber(err) == needsPreparing {
		c.forget()
	}
	return err
}

func (c *connection) prepare(st *sqlop.Statement, args []kernel.Value) (prepared, error) {
	sql, err := c.binding.sql(st, args)
	if err != nil {
		return prepared{}, err
	}
	p := prepared{command: inspect(sql)}
	if st.Simple || len(st.Params) == 0 && p.effect == unknown { // Not every command can be prepared.
		p.request = textRequest{c.client.libraryConn, sql}
		return p, nil
	}
	statement, err := c.client.Prepare(sql)
	if errorNumber(err) == tooManyPrepared && len(c.prepared) > 0 {
		c.forget()
		statement, err = c.client.Prepare(sql)
	}
	if err != nil {
		return p, hintRaw(err, st)
	}
	if p.request = statement; statement.NumInput() != len(st.Params) {
		_ = statement.Close() // It fails only with the connection.
		return p, fail.Bind(fmt.Errorf("the server finds %d parameters where %d wires are bound", statement.NumInput(), len(st.Params)))
	}
	return p, nil
}

// forget drops every prepared statement.
func (c *connection) forget() {
	for _, p := range c.prepared {
		_ = p.Close() // It fails only with the connection.
	}
	clear(c.prepared)
}

func (c *connection) send(p *plan, ready prepared) error {
	// A read that was killed may still succeed, with a wrong answer: SLEEP and BENCHMARK do.
	if p.Role == workload.Whole && ready.effect != reads {
		c.allowOvertime()
	}
	if ready.effect == writes {
		done, err := ready.Exec(c.binding.values)
		if err != nil {
			return err
		}
		affected, err := done.RowsAffected()
		c.result.count = uint64(max(affected, 0))
		return err
	}
	if ready.effect == unknown {
		c.inTransaction, c.unsure = true, true
	}
	rows, err := ready.Query(c.binding.values)
	if err == nil {
		err = c.result.read(rows, c.client.socket)
	}
	if err != nil || ready.effect != unknown {
		return err
	}
	return c.review(p.Role)
}

// review asks what SQL of unknown effect has done. A savepoint lasts only within a transaction, and unlike MariaDB's
// @@in_transaction it works on MySQL too.
func (c *connection) review(role workload.Role) error {
	c.client.socket.room = minReadLimit
	rows, err := c.client.Query("SELECT ROW_COUNT(); SAVEPOINT pdrun_probe; RELEASE SAVEPOINT pdrun_probe", nil)
	if err != nil {
		return err
	}
	row, err := firstRow(rows, 1)
	if err != nil {
		return err
	}
	if affected, _ := row[0].(int64); len(c.result.columns) == 0 {
		c.result.count = uint64(max(affected, 0))
	}
	if err = rows.Close(); err != nil && errorNumber(err) != noSuchSavepoint {
		return err
	}
	switch c.inTransaction, c.unsure = err == nil, err == nil; {
	case role == workload.Whole && c.inTransaction:
		return sqlop.ErrLeftOpen
	case role == workload.Statement && !c.inTransaction:
		return sqlop.ErrEnded
	default:
		return nil
	}
}

// hintRaw says what to do if the server refused a statement that may have a parameter where none can stand.
func hintRaw(err error, st *sqlop.Statement) error {
	if e, ok := serverError(err); ok && len(st.Params) > 0 && (e.Number == cannotPrepare || e.Number == syntaxError && nearParameter.MatchString(e.Message)) {
		return fmt.Errorf("%w: a wire is sent as a parameter, which cannot be a name or stand here; write {name!} to paste it", err)
	}
	return err
}
