package workload

import (
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"
)

// checkLooseFields looks at the fields that stand beside our own keys in a stdout op. That adapter takes any name, so nothing
// else would notice a slip.
func (l *loader) checkLooseFields(op *Op, loose, all entries) {
	if op.Adapter != "stdout" {
		return
	}
	statements := []string{"stmt", "raw", "prepared"}
	format := op.Settings["format"]
	printed := format != "" && format != "stmt" || all.get(statements...) == nil
	for _, e := range loose {
		if slices.Contains(statements, e.name) {
			continue
		}
		if near := nearKey(e.name, printed); near != "" {
			l.fail(e.key, "the key '%s' is not supported in an op%s To print a field of that name, put the fields in a map under 'op'", e.name, near)
		} else if !printed {
			l.warnAt(l.offset(e.key), "'%s' has no effect: the op has a statement, and this format prints only that", e.name)
		}
	}
}

// nearKey ends a message with the key that a field's name may be a misspelling of. A field that is printed is likely to be
// meant, as "error", "game" and "rating" are, so it must be nearer.
func nearKey(name string, printed bool) string {
	keys := append(engineKeys(), "stmt")
	if printed || name == "id" {
		keys = slices.DeleteFunc(keys, func(key string) bool {
			const shortest = 5
			return len(key) < shortest || name == "" || len(name) > len(key)+1 || name[0] != key[0] ||
				strings.TrimSuffix(name, "s") == strings.TrimSuffix(key, "s") || edlib.OSADamerauLevenshteinDistance(name, key) > 1
		})
	}
	return nearest(name, keys)
}
