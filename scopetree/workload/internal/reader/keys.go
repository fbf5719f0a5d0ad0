package reader

import (
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// isSimulated spots the fields that say how a simulated server answers.
func isSimulated(key string) bool { return strings.HasPrefix(key, "result-") }

// checkSimulated refuses such a field unless the adapter declares it, so that it is not sent or printed as any other.
func (r *reader) checkSimulated(op *plan.Op, fields entries) {
	var known []string
	for _, f := range r.declarationOf(op.Adapter).Fields {
		if isSimulated(f.Name) {
			known = append(known, f.Name)
		}
	}
	for _, e := range fields {
		switch {
		case !isSimulated(e.name) || slices.Contains(known, e.name):
		case known != nil:
			r.fail(e.key, "the key '%s' is not supported in an op%s", e.name, hint(e.name, known))
		default:
			r.fail(e.key, "the key '%s' is not supported in an op of the %s adapter; it is for 'adapter: testkit'", e.name, op.Adapter)
		}
	}
}

// checkLooseFields looks at the fields that stand beside our own keys, in an op whose adapter takes any name. Nothing else
// would notice a slip there.
func (r *reader) checkLooseFields(op *plan.Op, loose entries) {
	declared := r.declarationOf(op.Adapter)
	if declared.OtherFields == nil {
		return
	}
	whyIgnored := declared.OtherFields(op)
	for _, e := range loose {
		if declared.Field(e.name).Alone || isSimulated(e.name) {
			continue
		}
		if isUnsupportedBesideText(e.name) && slices.ContainsFunc(op.Fields, func(f plan.Field) bool { return f.Name == textField }) {
			r.fail(e.key, "the key '%s' is not supported in an op. To print a field of that name, put the fields in a map under 'op'", e.name)
		} else if near := nearKey(e.name, whyIgnored == ""); near != "" {
			r.fail(e.key, "the key '%s' is not supported in an op%s To print a field of that name, put the fields in a map under 'op'", e.name, near)
		} else if whyIgnored != "" {
			r.warnAt(r.offset(e.key), "'%s' has no effect: %s", e.name, whyIgnored)
		}
	}
}

// nearKey ends a message with the key that a field's name may be a misspelling of. A field that is used is likely to be
// meant, as "error", "game" and "rating" are, so it must be nearer.
func nearKey(name string, used bool) string {
	keys := append(engineKeys(), textField)
	if used || name == "id" {
		keys = slices.DeleteFunc(keys, func(key string) bool {
			const shortest = 5
			return len(key) < shortest || name == "" || len(name) > len(key)+1 || name[0] != key[0] ||
				strings.TrimSuffix(name, "s") == strings.TrimSuffix(key, "s") || edlib.OSADamerauLevenshteinDistance(name, key) > 1
		})
	}
	return nearest(name, keys)
}
