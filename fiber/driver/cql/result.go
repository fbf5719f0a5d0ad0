package cql

import (
	"errors"
	"slices"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
)

// appliedColumn is the first of the reply to a conditional write.
const appliedColumn = "[applied]"

// result gathers the pages of one call's reply. Its buffers are reused.
type result struct {
	plan    *plan
	body    []byte
	columns []string
	count   uint64
	// conditional says that the statement was a conditional write, and refused that its condition did not hold.
	conditional, refused bool
	cells                []cell
	targets              []any
}

func (r *result) reset(p *plan) {
	if r.columns == nil {
		r.columns = []string{} // Nil would let any capture pass.
	}
	r.plan, r.body, r.columns, r.count, r.conditional, r.refused = p, append(r.body[:0], '['), r.columns[:0], 0, false, false
}

// add takes the rows of one page, and closes it.
func (r *result) add(page *gocql.Iter) error {
	columns := page.Columns()
	r.columns = r.columns[:0]
	for _, c := range columns {
		r.columns = append(r.columns, c.Name)
	}
	r.conditional = len(columns) > 0 && columns[0].Name == appliedColumn && r.plan.statement.verb != "SELECT"
	r.count += uint64(page.NumRows()) //nolint:gosec // The library refuses a negative count.
	if !r.plan.readsBody && !r.conditional {
		return page.Close()
	}
	for r.aimAt(columns); page.Scan(r.targets...); {
		r.refused = r.refused || r.conditional && string(r.cells[0]) == "false"
		if !r.plan.readsBody {
			break
		}
		if r.appendRow(columns); int64(len(r.body)) >= r.plan.maxBody { // It has yet to get its closing bracket.
			return fail.TooLarge(r.plan.maxBody)
		}
	}
	return page.Close()
}

// cellsOf counts those that the library scans a column into: it takes a tuple apart.
func cellsOf(c gocql.ColumnInfo) (n int, isTuple bool) {
	tuple, isTuple := c.TypeInfo.(gocql.TupleTypeInfo)
	return max(len(tuple.Elems), 1), isTuple
}

func (r *result) aimAt(columns []gocql.ColumnInfo) {
	total := 0
	for _, c := range columns {
		n, _ := cellsOf(c)
		total += n
	}
	r.cells, r.targets = slices.Grow(r.cells[:0], total)[:total], r.targets[:0]
	for i := range r.cells {
		r.targets = append(r.targets, &r.cells[i])
	}
}

func (r *result) appendRow(columns []gocql.ColumnInfo) {
	if len(r.body) > 1 {
		r.body = append(r.body, ',')
	}
	r.body = append(r.body, '{')
	cells := r.cells
	for i, c := range columns {
		if i > 0 {
			r.body = append(r.body, ',')
		}
		r.body = append(appendString(r.body, c.Name), ':')
		n, isTuple := cellsOf(c)
		if isTuple && slices.ContainsFunc(cells[:n], func(c cell) bool { return string(c) != "null" }) {
			r.body = appendArray(r.body, cells[:n])
		} else {
			r.body = append(r.body, cells[0]...)
		}
		cells = cells[n:]
	}
	r.body = append(r.body, '}')
}

func (r *result) reply() (driver.Reply, error) {
	reply := driver.Reply{Columns: r.columns, Count: r.count, Counted: true}
	if r.plan.readsBody {
		r.body = append(r.body, ']')
		reply.Body = r.body
	}
	if !r.refused {
		return reply, nil
	}
	if reply.Count = 0; r.plan.readsCount && r.plan.batch == nil {
		return reply, nil
	}
	return reply, &driver.Error{Name: "NotApplied", Err: errors.New("the write's condition did not hold; an op that reads 'count' gets 0 instead")}
}
