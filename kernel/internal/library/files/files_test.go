package files

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestAnyTextGivesAsManyFieldsAsRowsOrNamesALine(t *testing.T) {
	pieces := []string{",", ";", "\t", "\n", "\n", `"`, "a", "b", "1", " ", "\r", "sep=;\n"}
	call := &fn.Call{Consts: []value.Value{value.OfStr("f"), value.OfStr("0")}}
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text strings.Builder
		for range r.IntN(24) {
			text.WriteString(pieces[r.IntN(len(pieces))])
		}
		var rows, fields int
		if err := csvRows(call, text.String(), func(string) { rows++ }); err != nil {
			assert.Regexp(t, `^line [1-9]`, err.Error(), "%q", text.String())
			continue
		}
		assert.NoError(t, csvFields(call, text.String(), func(string) { fields++ }))
		assert.Equal(t, rows, fields, "%q", text.String())
	}
}
