package postgres_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/postgres"
)

// testLexing joins awkward pieces at random. With a wire bound, they must mean to the server what they do with its value
// written in, and without a wire they must be sent as they are.
func testLexing(t *testing.T, dsn string) {
	terms := []string{
		`'{a}'`, `'it''s {a} -- ; $1 ?'`, `'\'`, `'\{a}\'`, `'/* "'`, `E'\' {a} \\'`, `e'''\x41\101\n\u00e9\U0001F600\q{a}'`,
		`$$ ' {a} $1 $$`, `$a$ $$ $b$ -- {a}$a$`, `$é$"$é$`, "'a{a}'\n'b'", "'a' -- it's\n -- '\n '{a}'", "E'a'\r\n'\\'{a}'",
		`U&'\0041'`, `x'1F'::text`, `(SELECT 'q' AS "it's ""$1"" -- ?")`, `(SELECT 'q' AS a$1$)`, `(SELECT 'q' AS U&"a'")`,
		`('[1]'::jsonb ? '{a}')::text`, `('w'LIKE'{a}'AND'x'<>'{a}')::text`, `(ARRAY['{a}'])[1]`, `(date'2020-01-02')::text`,
	}
	gaps := []string{"", " ", "\n", " -- it's the date\n", " -- {a} $1 function \"\r", " /* ' /* $$ */ {a} ; */ ", " /*/ -- */ "}
	random := rand.New(rand.NewPCG(1, 2))
	s := open(t, dsn, "10s", stmt("{a}"))
	for range 40 {
		var sql strings.Builder
		sql.WriteString("SELECT ''")
		for range 12 {
			sql.WriteString(" ||" + gaps[random.IntN(len(gaps))] + terms[random.IntN(len(terms))] + gaps[random.IntN(len(gaps))])
		}
		written := strings.ReplaceAll(sql.String(), "{a}", "w") + " AS v"
		bound := open(t, dsn, "10s", stmt(sql.String()+" AS v"))
		require.Equal(t, body(t, s, 0, written), body(t, bound, 0, "w"), sql.String())
		require.NoError(t, bound.Close())
		sent, err := postgres.New().(driver.Checker).Describe(stmt(written), nil)
		require.NoError(t, err)
		require.Equal(t, written, sent)
	}
}

func testPastedMinus(t *testing.T, dsn string) {
	s := open(t, dsn, "10s", stmt("SELECT 1-{a!} AS n, 'x-{a!}' AS s"), newOp(text("raw", "SELECT 1-{a} AS n, 'x-{a}' AS s")))
	for op := range 2 {
		assert.JSONEq(t, `[{"n":6,"s":"x--5"}]`, body(t, s, op, -5))
		assert.JSONEq(t, `[{"n":-4,"s":"x-5"}]`, body(t, s, op, 5))
	}
}
