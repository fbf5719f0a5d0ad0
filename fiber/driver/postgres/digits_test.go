package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func testCapturedDigits(t *testing.T, dsn string) {
	require.NoError(t, run(t, dsn, `
params: {adapter: postgres}
phases:
  echo:
    ops:
      create: CREATE TABLE priced (big numeric, more numeric, price text, total numeric, doc jsonb)
      read:
        stmt: SELECT 12345678901234567.89 AS big, 1.10 AS price, json_build_object('n', 12345678901234567.89) AS doc FROM generate_series(1, 2)
        capture: {big: big, price: price, total: ":sum(big)", doc: doc}
        verify: big > 12345678901234567 && price == 1.1
      write: INSERT INTO priced VALUES ({big}, {big} + 1, {price}, {total}, {doc})
`))
	assert.JSONEq(t, `[{"exact":"12345678901234567.89 12345678901234568.89 1.10 24691357802469135.78 12345678901234567.89"}]`,
		query(t, dsn, "SELECT concat_ws(' ', big, more, price, total, doc->>'n') AS exact FROM priced"))
}
