package sqlexpr_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
	"github.com/pdrun/pdrun/kernel/link/fuzztest"
)

func parse(sql string) *sqlexpr.Expr {
	return sqlexpr.Parse(sqlexpr.Tokens(sql), func(name string) *sqlexpr.Expr {
		if slices.Contains([]string{"a", "b", `C "d"`}, name) {
			return sqlexpr.Named(name)
		}
		return nil
	})
}

// FuzzCheck holds that each node has the arguments that its kind promises, and that the SQL of a tree that was understood
// reads back with the same columns.
func FuzzCheck(f *testing.F) {
	for _, sql := range []string{
		`((a > 0) AND (b <= (100)::numeric(5, 2)) OR NOT "C ""d""" IS NULL)`,
		`(a)::text = ANY ((ARRAY['x'::character varying, E'y\''])::text[]) AND b <> ALL ('{1,2}'::int[])`,
		`a NOT BETWEEN -1.5 AND b * 2 % 3 AND a NOT IN (1, 2) AND b LIKE $$x%$$ COLLATE "C" AND a IS NOT DISTINCT FROM b`,
		`CASE a WHEN 1 THEN true WHEN 2 THEN b NOTNULL ELSE NULL END IS NOT FALSE`,
		`COALESCE(a, b, 0) + pg_catalog.length(TRIM(BOTH FROM b)) < num_nulls(VARIADIC ARRAY[a]) -- why`,
		`EXISTS (SELECT 1 FROM t WHERE t.a = new.b) OR EXTRACT(year FROM a) = 1 OR (a, b) < (current_date, now()::timestamp with time zone)`,
		`x ' $$b $$`, // A quote that is never closed is no operator.
	} {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		fuzztest.Frugally(t, len(sql), func() {
			e := parse(sql)
			checkArguments(t, e)
			if columns := e.Columns(); !e.Has(sqlexpr.Unknown, sqlexpr.Query) && !strings.Contains(sql, "::") {
				require.ElementsMatch(t, columns, parse(e.SQL).Columns(), e.SQL)
			}
			require.Equal(t, sql, parse(sqlexpr.Value(sql).SQL).Text, "any text can be a literal")
		})
	})
}

func TestRepeatedOperandsDoNotMultiply(t *testing.T) {
	const depth = 60
	for _, around := range [][2]string{
		{"COALESCE(", ", 1)"}, {"(", " BETWEEN true AND true)"}, {"(", " IN (true, false))"}, {"", " IS DISTINCT FROM true"},
		{"CASE ", " WHEN 1 THEN 2 WHEN 2 THEN 1 END"},
	} {
		fuzztest.Frugally(t, 0, func() {
			e := parse(strings.Repeat(around[0], depth) + "a" + strings.Repeat(around[1], depth))
			require.True(t, e.Has(sqlexpr.Unknown), around)
			require.Equal(t, []string{"a"}, e.Columns())
		})
	}
	require.Len(t, parse("(a)::text IN ("+strings.Repeat("1,", 20_000)+"1)").Args, 20_001, "a long list is understood")
}

func checkArguments(t *testing.T, e *sqlexpr.Expr) {
	t.Helper()
	counts := map[sqlexpr.Kind]int{sqlexpr.Cast: 1, sqlexpr.Not: 1, sqlexpr.IsNull: 1, sqlexpr.IsTrue: 1, sqlexpr.Operator: 2, sqlexpr.If: 3}
	if count, fixed := counts[e.Kind]; fixed {
		require.Len(t, e.Args, count)
	}
	require.NotEmpty(t, e.SQL)
	for _, a := range e.Args {
		checkArguments(t, a)
	}
}
