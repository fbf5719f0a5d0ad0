package diag_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/kernel/internal/diag"
)

func TestSuggest(t *testing.T) {
	candidates := []string{"hash", "cycle", "user_id", "u64", "i64", "x"}
	for name, want := range map[string]string{
		"hsah": "hash", "HASH": "hash", "cylce": "cycle", "userId": "user_id", "X": "x", "s64": "i64", "user": "user_id",
		"y": "", "widget": "", "": "",
	} {
		if want != "" {
			want = "did you mean '" + want + "'?"
		}
		assert.Equal(t, want, diag.Suggest(name, candidates), name)
	}
}
