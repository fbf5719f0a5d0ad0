package actors_test

import (
	"context"
	"fmt"
	"iter"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

func collect[T any](rows iter.Seq2[T, error]) (all []T, _ error) {
	for row, err := range rows {
		if err != nil {
			return all, err
		}
		all = append(all, row)
	}
	return all, nil
}

func TestRowsOfGivesWhatWriteDoes(t *testing.T) {
	type keyed struct{ UserID uint64 }
	type user struct {
		keyed
		Email  string `polydat:"mail"`
		Age    uint8
		Score  float64
		Region string
		Note   string `polydat:"-"`
	}
	s := child(t, start(t, map[string]any{"region": "eu"}).Root(), "users",
		"user_id := hash(cycle)\nmail := \"u{user_id}@example.com\"\nage := user_id % 90\nscore := 0.5 + age")
	rows := actors.Rows{Start: 7, Cycles: 20_000, Fibers: 4, Format: emit.Text(), Columns: []string{"user_id", "mail", "age", "score", "region"}}
	var want, got strings.Builder
	_, err := s.Write(t.Context(), &want, rows)
	require.NoError(t, err)
	users, err := collect(actors.RowsOf[user](t.Context(), s, rows))
	require.NoError(t, err)
	for _, u := range users {
		fmt.Fprintln(&got, u.UserID, u.Email, u.Age, u.Score, u.Region)
	}
	assert.Equal(t, want.String(), got.String())
}

func TestRowsOfTimesAndDecimals(t *testing.T) {
	type row struct {
		Day   time.Time
		Left  *time.Time
		Price *big.Rat
		Gross float64
		Key   [16]byte
		Tags  []string
	}
	since := time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)
	s := child(t, start(t, map[string]any{"since": since}).Root(), "s", `day := since as date + cycle
left := if cycle { since } else { null }
price := 19.9 as decimal(12,2)
gross := price * 3
key := "00000000-0000-0000-0000-00000000000{cycle}" as uuid
tags := '["a"]' as vec_str`)
	got, err := collect(actors.RowsOf[row](t.Context(), s, actors.Rows{Cycles: 2}))
	require.NoError(t, err)
	assert.Equal(t, []row{
		{since, nil, big.NewRat(199, 10), 59.7, [16]byte{}, []string{"a"}},
		{since.AddDate(0, 0, 1), &since, big.NewRat(199, 10), 59.7, [16]byte{15: 1}, []string{"a"}},
	}, got)
}

func TestRowsOfATraversal(t *testing.T) {
	type row struct{ Zone, Label string }
	s := child(t, start(t, nil).Root(), "s", "for zone in \"eu, us\" {\n label := \"in {zone}\"\n}")
	rows, err := collect(actors.RowsOf[row](t.Context(), s, actors.Rows{}))
	require.NoError(t, err)
	assert.Equal(t, []row{{"eu", "in eu"}, {"us", "in us"}}, rows)
}

func TestRowsOfLosesNothing(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "extern unset: u64\nn := if cycle == 1 { unset } else { cycle }\nhalf := cycle / 2.0\na_b := 1\nab := 2")
	three := actors.Rows{Cycles: 3}
	optional, err := collect(actors.RowsOf[struct{ N *int }](t.Context(), s, three))
	require.NoError(t, err)
	assert.Equal(t, []struct{ N *int }{{new(0)}, {nil}, {new(2)}}, optional)

	required, err := collect(actors.RowsOf[struct{ N uint64 }](t.Context(), s, three))
	require.ErrorIs(t, err, kernel.ErrNone)
	assert.Len(t, required, 1)
	_, err = collect(actors.RowsOf[struct{ Half int }](t.Context(), s, three))
	require.ErrorIs(t, err, kernel.ErrTypeMismatch)
	narrow, err := collect(actors.RowsOf[struct{ Cycle uint16 }](t.Context(), s, actors.Rows{Cycles: 1 << 20}))
	require.ErrorContains(t, err, "after 65536 rows, the wire 'cycle' for the field Cycle")
	assert.Len(t, narrow, 1<<16)

	_, err = collect(actors.RowsOf[struct{ Nope int }](t.Context(), s, three))
	require.ErrorIs(t, err, kernel.ErrUnknownWire)
	_, err = collect(actors.RowsOf[struct{ AB int }](t.Context(), s, three))
	require.ErrorContains(t, err, "fits both 'a_b' and 'ab'")
	_, err = collect(actors.RowsOf[int](t.Context(), s, three))
	require.ErrorContains(t, err, "int is not one")
}

func TestRowsOfStopsWithItsLoopItsContextOrItsScope(t *testing.T) {
	type row struct{ N uint64 }
	rt := start(t, nil)
	s, endless := child(t, rt.Root(), "s", "n := cycle"), actors.Rows{Cycles: 1 << 60}
	for r := range actors.RowsOf[row](t.Context(), s, endless) {
		if r.N == 100_000 {
			break
		}
	}
	assert.Zero(t, rt.Live().Fibers)

	ctx, cancel := context.WithCancel(t.Context())
	var last error
	for _, last = range actors.RowsOf[row](ctx, s, endless) {
		cancel()
	}
	cancel()
	require.ErrorIs(t, last, context.Canceled)
	for _, last = range actors.RowsOf[row](t.Context(), s, endless) {
		_ = s.End()
	}
	require.ErrorIs(t, last, scopetree.ErrEnded)
}
