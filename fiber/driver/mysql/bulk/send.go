package bulk

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

// pieceBytes of rows go in one statement, so that a refused row or an interrupt ends a load soon.
const pieceBytes = 512 << 10

// server is a connection, with what its server allows.
type server struct {
	conn
	// local says that LOAD DATA LOCAL is on, and packet is the size of the longest statement.
	local  bool
	packet int
}

// newServer also makes the session report every warning, since those tell of the values that were not stored.
func newServer(ctx context.Context, c conn) (server, error) {
	if err := c.run(ctx, "SET sql_notes = 1, max_error_count = 64"); err != nil {
		return server{}, err
	}
	rows, err := c.query(ctx, "SELECT @@local_infile + 0, @@max_allowed_packet LIMIT 1")
	if err != nil {
		return server{}, err
	}
	return server{conn: c, local: rows[0][0] == "1", packet: number(rows[0][1])}, nil
}

// sender stores rows of TSV, whose cells are fit for their columns, in one table.
type sender struct {
	server
	// table is SQL, and name is for errors.
	table, name string
	// all are the table's columns, given those that the rows have, and sent those of them that are not generated.
	all, given, sent []*field
	columns          []*tableload.Column
	// stored counts the rows that the server has said it took.
	stored    uint64
	statement []byte
}

func newSender(ctx context.Context, s server, table, name string, wires []string) (*sender, error) {
	all, err := readFields(ctx, s.conn, table)
	if err != nil {
		return nil, failure(name, 0, err)
	}
	var names []string
	for _, f := range all {
		names = append(names, f.Name)
	}
	places, err := tableload.Match(wires, names, quote)
	if err != nil {
		return nil, failure(name, 0, err)
	}
	t := &sender{server: s, table: table, name: name, all: all}
	for _, place := range places {
		f := all[place]
		if t.given, t.columns = append(t.given, f), append(t.columns, &f.Column); !f.Generated {
			t.sent = append(t.sent, f)
		}
	}
	if len(t.sent) == 0 {
		return nil, failure(name, 0, errNoColumns)
	}
	// LOAD DATA leaves gaps between the numbers that it gives, and fills a required column without a warning.
	t.local = s.local && !slices.ContainsFunc(all, func(f *field) bool { return (f.numbered || f.required) && !slices.Contains(t.sent, f) })
	return t, nil
}

// send stores whole rows, and fails if the server skipped one or changed a value. Before counts the earlier rows.
func (s *sender) send(ctx context.Context, rows []byte, before uint64) error {
	size := pieceBytes
	if !s.local {
		size = min(size, s.packet/32) // The SQL of an empty cell may be many times as long as its text.
	}
	for len(rows) > 0 {
		end := min(size, len(rows)) - 1
		end += bytes.IndexByte(rows[end:], '\n') + 1
		n := uint64(bytes.Count(rows[:end], []byte("\n")))
		if err := s.sendPiece(ctx, rows[:end], n); err != nil {
			return failure(s.name, before, err)
		}
		rows, before = rows[end:], before+n
	}
	return nil
}

func (s *sender) sendPiece(ctx context.Context, rows []byte, n uint64) error {
	store := s.insert
	if s.local {
		store = s.loadData
	}
	stored, err := store(ctx, rows)
	if s.stored += stored; err != nil {
		return err
	}
	if err := s.checkWarnings(ctx); err != nil || stored == n {
		return err
	}
	return fmt.Errorf("the server stored %d of %d rows, and gave no cause", stored, n)
}

func (s *sender) loadData(ctx context.Context, rows []byte) (uint64, error) {
	// The library's readers are global, so a name that no other server can guess keeps these rows for this one.
	name := rand.Text()
	mysql.RegisterReaderHandler(name, func() io.Reader { return bytes.NewReader(rows) })
	defer mysql.DeregisterReaderHandler(name)
	var targets, sets []string
	for i, f := range s.sent {
		target := quote(f.Name)
		if before, after := f.convert(); before != "" {
			target = fmt.Sprint("@pdrun_", i)
			sets = append(sets, quote(f.Name)+" = "+before+target+after)
		}
		targets = append(targets, target)
	}
	// The separators are the defaults, but the escape's depends on sql_mode.
	statement := "LOAD DATA LOCAL INFILE 'Reader::" + name + "' INTO TABLE " + s.table +
		" CHARACTER SET utf8mb4 FIELDS ESCAPED BY X'5C' (" + strings.Join(targets, ", ") + ")"
	if len(sets) > 0 {
		statement += " SET " + strings.Join(sets, ", ")
	}
	return s.exec(ctx, statement)
}

// insert has IGNORE, as LOAD DATA LOCAL does, so that both report a bad row by a warning, and say how many they stored.
func (s *sender) insert(ctx context.Context, rows []byte) (uint64, error) {
	sql := fmt.Appendf(s.statement[:0], "INSERT IGNORE INTO %s (%s) VALUES ", s.table, tableload.List(s.sent, func(f *field) string { return quote(f.Name) }))
	before, after := make([]string, len(s.sent)), make([]string, len(s.sent))
	for i, f := range s.sent {
		before[i], after[i] = f.convert()
	}
	for row := range bytes.Lines(rows) {
		sql, row = append(sql, '('), row[:len(row)-1]
		for i := range s.sent {
			var cell []byte
			cell, row, _ = bytes.Cut(row, []byte("\t"))
			sql = append(append(appendLiteral(append(sql, before[i]...), cell), after[i]...), ',')
		}
		sql = append(sql[:len(sql)-1], "),"...)
	}
	if s.statement = sql; len(sql) >= s.packet {
		return 0, fmt.Errorf("a row is too long for the server's max_allowed_packet, which is %d bytes", s.packet)
	}
	return s.exec(ctx, string(sql[:len(sql)-1]))
}

// appendLiteral writes a cell so that it is the same text in any sql_mode.
func appendLiteral(sql, cell []byte) []byte {
	switch {
	case string(cell) == tableload.None:
		return append(sql, "NULL"...)
	case bytes.ContainsAny(cell, `\'`):
		return append(hex.AppendEncode(append(sql, "_utf8mb4 X'"...), tableload.Text(cell)), '\'')
	}
	return append(append(append(sql, '\''), cell...), '\'')
}
