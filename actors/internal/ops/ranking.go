package ops

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// id is a whole number, however it was spelt, or else text.
type id struct {
	number int64
	text   string
}

func idOf(text string) id {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return id{number: n}
	}
	if whole, zeros, ok := strings.Cut(text, "."); ok && strings.Trim(zeros, "0") == "" {
		if n, err := strconv.ParseInt(whole, 10, 64); err == nil {
			return id{number: n}
		}
	}
	return id{text: text}
}

// isNumber takes in those that are too large for an int64.
func (i id) isNumber() bool { return strings.Trim(i.text, "0123456789") == "" }

// ranking has the ids of a reply, and the true ones. A fiber uses the same memory for all.
type ranking struct {
	actual []id
	// unread says why the reply gave no ids.
	unread error
	truth  map[id]struct{}
	// numbered says that every true id is a number.
	numbered bool

	listed []id
	ranks  []int
	text   []byte
}

// readReply takes the ids at the path of a relevancy.
func (r *ranking) readReply(a *answer, rel *plan.Relevancy) {
	r.actual, r.unread = r.actual[:0], nil
	column, columns := columnOf(plan.Capture{Path: rel.Path}), a.Columns
	if a.Rows != nil {
		columns = a.Rows.Columns
	}
	at := slices.Index(columns, column)
	switch {
	case columns != nil && len(columns) == 0:
		r.unread = errors.New("the statement returns no columns")
	case columns != nil && column != "" && at < 0:
		r.unread = fmt.Errorf("the statement returns no column '%s', only: %s", column, strings.Join(columns, ", "))
	case a.Rows != nil && len(rel.Path) == 1 && at >= 0:
		for i := 0; i < a.Rows.Len() && r.unread == nil; i++ {
			r.actual, r.unread = r.appendValue(r.actual, a.Rows.Row(i)[at])
		}
	case !a.parse():
		r.unread = errors.New("the reply is not JSON")
	case a.tree.IsObject() && len(rel.Path) == 1 && !a.tree.Get(gjson.Escape(column)).Exists() && a.tree.Get("rows").IsArray():
		r.actual, r.unread = appendIDs(r.actual, a.tree.Get("rows"), rel.Path)
	case !isNullList(a.tree, rel.Path):
		r.actual, r.unread = appendIDs(r.actual, a.tree, rel.Path)
	}
}

// isNullList reports whether null stands where a path has its list. That is how Go's servers write an empty one.
func isNullList(at gjson.Result, path []string) bool {
	for ; at.IsObject() && len(path) > 0; path = path[1:] {
		at = at.Get(gjson.Escape(path[0]))
	}
	return at.Exists() && at.Type == gjson.Null && (len(path) <= 1 || path[0] == "*")
}

// readList takes the ids of a wire in place of the reply's, if it holds a list.
func (r *ranking) readList(v kernel.Value) {
	if r.text = kernel.JSONForm.Append(r.text[:0], v); bytes.HasPrefix(r.text, []byte("[")) {
		r.actual, r.unread = r.appendValue(r.actual[:0], v)
	}
}

// appendValue appends one id, or those of a list.
func (r *ranking) appendValue(ids []id, v kernel.Value) ([]id, error) {
	r.text = kernel.JSONForm.Append(r.text[:0], v)
	return appendIDs(ids, gjson.ParseBytes(r.text), nil)
}

// appendIDs follows a path. Unlike a capture, it applies a name to every item of a list, and refuses one that lacks it.
func appendIDs(ids []id, at gjson.Result, path []string) (_ []id, err error) {
	indexed := len(path) > 0 && path[0] != "" && strings.Trim(path[0], "0123456789") == ""
	switch {
	case at.IsArray() && !indexed:
		if len(path) > 0 && path[0] == "*" {
			path = path[1:]
		}
		at.ForEach(func(_, item gjson.Result) bool {
			ids, err = appendIDs(ids, item, path)
			return err == nil
		})
		return ids, err
	case len(path) > 0:
		if at = at.Get(gjson.Escape(path[0])); !at.Exists() {
			return ids, fmt.Errorf("the reply, or a row of it, has no '%s'", path[0])
		}
		return appendIDs(ids, at, path[1:])
	case at.Type == gjson.Number:
		return append(ids, idOf(at.Raw)), nil
	case at.Type == gjson.String && strings.TrimSpace(at.Str) != "":
		return append(ids, idOf(strings.TrimSpace(at.Str))), nil
	case at.Type == gjson.Null:
		return ids, errors.New("an id is null")
	default:
		return ids, errors.New("an id is empty, or is neither a number nor text")
	}
}

// padding fills the end of a row of true ids, where a filter leaves fewer neighbours than the row has room for.
const padding = -1

// readTruth takes the first k ids of a list, or of a text that has them between commas or spaces.
func (r *ranking) readTruth(v kernel.Value, k int) (err error) {
	r.listed = r.listed[:0]
	if v.IsNone() {
		return errors.New("it has no value")
	}
	if v.Type() != kernel.Str {
		r.listed, err = r.appendValue(r.listed, v)
	} else {
		for text := range strings.FieldsFuncSeq(v.String(), func(c rune) bool { return strings.ContainsRune("[],\" \t\r\n", c) }) {
			r.listed = append(r.listed, idOf(text))
		}
	}
	if err != nil {
		return err
	}
	ids := r.listed
	for len(ids) > 0 && ids[len(ids)-1] == (id{number: padding}) {
		ids = ids[:len(ids)-1]
	}
	if len(ids) < k && len(ids) == len(r.listed) {
		return fmt.Errorf("it has %d ids, so the %d nearest are not known; lower 'k'", len(ids), k)
	}
	if r.truth == nil {
		r.truth = map[id]struct{}{}
	}
	clear(r.truth)
	r.numbered = true
	for i, each := range ids[:min(k, len(ids))] {
		if r.truth[each] = struct{}{}; len(r.truth) == i {
			return fmt.Errorf("its id at place %d repeats an earlier one", i+1)
		}
		r.numbered = r.numbered && each.isNumber()
	}
	return nil
}
