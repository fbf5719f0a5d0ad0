package ops

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/reply"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// accepted is the HTTP status of a request that is still being worked on.
const accepted = 202

// answer is a reply, whose body is parsed when something first needs it.
type answer struct {
	driver.Reply
	parsed, isJSON, rendered bool
	tree                     gjson.Result
}

// text is the body, or the rows as JSON.
func (a *answer) text() []byte {
	if a.Rows != nil && !a.rendered {
		a.Body, a.rendered = a.Rows.AppendJSON(nil), true
	}
	return bytes.TrimPrefix(a.Body, []byte("\uFEFF"))
}

// parse reports whether the body is JSON.
func (a *answer) parse() bool {
	if a.parsed {
		return a.isJSON
	}
	if a.parsed, a.isJSON = true, json.Valid(a.text()); a.isJSON {
		a.tree = gjson.ParseBytes(a.text())
	}
	return a.isJSON
}

func (a *answer) capture(c plan.Capture) (kernel.Value, error) {
	if c.Header != "" || c.Regex != nil {
		return a.captureText(c)
	}
	if v, ok := a.column(c); ok {
		return link.Detach(v), nil // The driver may have answered with an arg that it had only borrowed.
	}
	if !a.parse() && len(a.Body) > 0 { // An error page has no items to count, which is not to say that it has 0.
		return kernel.Value{}, nil
	}
	return take(a.tree, c)
}

// column gives the typed value that a capture names by its column: of the first row, unless a number comes before it.
func (a *answer) column(c plan.Capture) (v kernel.Value, ok bool) {
	if a.Rows == nil || c.Fold != "" || len(c.Path) == 0 || len(c.Path) > 2 {
		return v, false
	}
	row, column := 0, slices.Index(a.Rows.Columns, c.Path[len(c.Path)-1])
	if len(c.Path) == 2 {
		var err error
		if row, err = strconv.Atoi(c.Path[0]); err != nil {
			return v, false
		}
	}
	if column < 0 || row < 0 || row >= a.Rows.Len() {
		return v, false
	}
	return a.Rows.Row(row)[column], true
}

func (a *answer) count() uint64 {
	switch {
	case a.Counted:
		return a.Count
	case a.Rows != nil:
		return uint64(a.Rows.Len()) //nolint:gosec // A length is not negative.
	case a.parse():
		return count(a.tree)
	case a.Status != 0 && len(a.text()) == 0:
		return 0
	default:
		return 1
	}
}

// body is JSON, or else text. A JSON string is its text, as it is to a capture.
func (a *answer) body() (kernel.Value, error) {
	if a.parse() && a.tree.Type == gjson.String {
		return valueOf(a.tree)
	}
	if a.parse() {
		return reply.JSON(a.tree.Raw)
	}
	return textValue(string(a.text()))
}

// headers gives an object with the first value of each header, under its name in lower case.
func (a *answer) headers() (kernel.Value, error) {
	first := map[string]string{}
	for name, values := range a.Header {
		if len(values) > 0 {
			first[strings.ToLower(name)] = values[0]
		}
	}
	text, _ := json.Marshal(first) // Strings always marshal.
	return reply.JSON(string(text))
}

// read takes the op's captures from a reply, and gives the program the parts of it that it reads.
func (s *State) read(got driver.Reply) (err error) {
	f := s.fiber
	f.taken = f.taken[:0]
	if rows := got.Rows; rows != nil && rows.Len()*len(rows.Columns) != len(rows.Values) {
		return fmt.Errorf("the driver gave %d values, which do not fill rows of %d columns", len(rows.Values), len(rows.Columns))
	}
	a := answer{Reply: got}
	for i, c := range s.Plan.Captures {
		taken, refused := a.take(c)
		if refused != nil {
			return fmt.Errorf("capture '%s': %w", c.Wire, refused)
		}
		f.taken = append(f.taken, taken)
		f.byteLists.note(c, got.Rows)
		err = cmp.Or(err, s.parts.Set(s.handles.Taken[i], taken.value))
	}
	if rel := s.Plan.Relevancy; rel != nil {
		f.ranking.readReply(&a, rel)
	}
	return cmp.Or(err, s.show(&a))
}

// show gives the program the parts of a reply that it reads.
func (s *State) show(a *answer) (err error) {
	set := func(h *link.Handle, v kernel.Value, refused error) { err = cmp.Or(err, refused, s.parts.Set(h, v)) }
	switch {
	case s.count == nil:
	case a.Status == accepted && len(a.text()) == 0: // There is no result yet, which is not to say an empty one.
		set(s.count, kernel.Value{}, nil)
	default:
		set(s.count, link.U64(a.count()), nil)
	}
	if s.ok != nil {
		v, refused := kernel.ValueOf(true)
		set(s.ok, v, refused)
	}
	if s.status != nil {
		set(s.status, link.U64(uint64(max(a.Status, 0))), nil)
	}
	if s.url != nil {
		v, refused := textValue(a.URL)
		set(s.url, v, refused)
	}
	if s.body != nil {
		v, refused := a.body()
		set(s.body, v, refused)
	}
	if s.headers != nil {
		v, refused := a.headers()
		set(s.headers, v, refused)
	}
	return err
}
