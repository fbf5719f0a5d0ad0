package reader

import (
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// checkLooseFields looks at the fields that stand beside our own keys, in an op whose adapter takes any name. Nothing else
// would notice a slip there.
func (r *reader) checkLooseFields(op *plan.Op, loose entries) {
	declared := r.declarationOf(op.Adapter)
	if declared.OtherFields == nil {
		return
	}
	whyIgnored := declared.OtherFields(op)
	for _, e := range loose {
		if declared.Field(e.name).Alone {
			continue
		}
		if near := nearKey(e.name, whyIgnored == ""); near != "" {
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
