package ops

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link/reply"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// count is the length of a list, 0 for null or nothing, and otherwise 1.
func count(r gjson.Result) uint64 {
	switch {
	case r.IsArray():
		return r.Get("#").Uint()
	case r.Type == gjson.Null:
		return 0
	default:
		return 1
	}
}

// find follows a path. A name applied to an array, such as a query's rows, means that member of its first item.
func find(r gjson.Result, path []string) gjson.Result {
	for i, step := range path {
		if step == "*" && (r.IsArray() || r.Exists() && r.Type == gjson.Null) {
			var found []string
			for _, item := range r.Array() {
				if item = find(item, path[i+1:]); item.Exists() {
					found = append(found, item.Raw)
				}
			}
			return gjson.Parse("[" + strings.Join(found, ",") + "]")
		}
		if _, err := strconv.ParseUint(step, 10, 64); err != nil && r.IsArray() {
			r = r.Get("0")
		}
		r = r.Get(gjson.Escape(step))
	}
	return r
}

func take(body gjson.Result, c plan.Capture) (kernel.Value, error) {
	switch r := find(body, c.Path); {
	case c.Fold == "", !r.Exists() && len(c.Path) > 0: // What the reply lacks has no count or sum, which is not to say 0.
		return valueOf(r)
	case c.Fold == "count":
		return kernel.ValueOf(count(r))
	default:
		return fold(r, c)
	}
}

// fold gives the exact sum, least or greatest of some numbers. It passes over nulls, and gives None if there is nothing
// else, but for the sum of no items at all, which is 0.
func fold(r gjson.Result, c plan.Capture) (kernel.Value, error) {
	var sum reply.Sum
	var best gjson.Result
	items := r.Array()
	for i, item := range items {
		if c.Member != "" {
			item = item.Get(gjson.Escape(c.Member))
		}
		if item.Type == gjson.Null {
			continue
		}
		if item.Type == gjson.String && json.Valid([]byte(item.Str)) { // Servers often send money as text.
			item = gjson.Parse(item.Str)
		}
		var err error
		switch order := cmp.Compare(item.Num, best.Num); {
		case item.Type != gjson.Number:
			err = errors.New("it is not a number")
		case c.Fold == "sum":
			best, err = item, sum.Add(item.Raw)
		default:
			if order == 0 && best.Exists() && item.Raw != best.Raw { // They may differ past a float's digits.
				order, err = reply.CompareNumbers(item.Raw, best.Raw)
			}
			if !best.Exists() || order != 0 && (order < 0) == (c.Fold == "min") {
				best = item
			}
		}
		if err != nil {
			return kernel.Value{}, fmt.Errorf("the %s cannot take item %d: %w", c.Fold, i, err)
		}
	}
	if c.Fold == "sum" && (best.Exists() || len(items) == 0) {
		return sum.Value(), nil
	}
	return valueOf(best)
}

// valueOf keeps every digit of a number, also within an object or a list.
func valueOf(r gjson.Result) (kernel.Value, error) {
	switch r.Type {
	case gjson.Number:
		return reply.Number(r.Raw), nil
	case gjson.String:
		return kernel.ValueOf(strings.ToValidUTF8(r.Str, "\uFFFD"))
	case gjson.True, gjson.False:
		return kernel.ValueOf(r.Bool())
	case gjson.JSON:
		return reply.JSON(r.Raw)
	default:
		return kernel.Value{}, nil
	}
}
