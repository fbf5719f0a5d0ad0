package emit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

func TestHeadersEscapeTheirNames(t *testing.T) {
	columns := []kernel.Wire{{Name: "a,b"}, {Name: "c;\"d"}, {Name: "=e\tf"}}
	semicolons, err := emit.Delimited(emit.CSV(), ';')
	require.NoError(t, err)
	assert.Equal(t, "\"a,b\",\"c;\"\"d\",=e\tf\n", string(emit.CSV().Header(columns)))
	assert.Equal(t, "\"a,b\",\"c;\"\"d\",'=e\tf\n", string(emit.Spreadsheet().Header(columns)))
	assert.Equal(t, "a,b;\"c;\"\"d\";=e\tf\n", string(semicolons.Header(columns)))
	assert.Equal(t, "a,b\tc;\"d\t=e\\tf\n", string(emit.TSV().Header(columns)))
}
