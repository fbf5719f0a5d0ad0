package order

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each line of polydat.tsv has the axes, a where, an order, and the tuples that Polydat 0.7.0 gives, up to a full stop.
func TestSequencesMatchPolydat(t *testing.T) {
	data, err := os.ReadFile("testdata/polydat.tsv")
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		f := strings.Split(strings.TrimSuffix(line, ".\n"), "\t")
		var axes []Axis
		for text := range strings.SplitSeq(f[0], ";") {
			axes = append(axes, axis(t, text))
		}
		var want [][]float64
		for tuple := range strings.FieldsSeq(f[3]) {
			want = append(want, numbers(t, tuple))
		}
		got := list(t, f[2], axes, where(t, f[1]))
		if strings.HasPrefix(f[2], "shuffle") && strings.Contains(f[0], "(") {
			// Logarithms differ in the last bit, and the quantiles of beta and gamma are found by search.
			require.Len(t, got, len(want))
			for i := range want {
				assert.InEpsilonSlice(t, want[i], got[i], 1e-12, "%v", f[:3])
			}
		} else {
			assert.Equal(t, want, got, "%v", f[:3])
		}
	}
}

func numbers(t *testing.T, text string) (all []float64) {
	t.Helper()
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		x, err := strconv.ParseFloat(field, 64)
		require.NoError(t, err)
		all = append(all, x)
	}
	return all
}

func axis(t *testing.T, text string) Axis {
	t.Helper()
	if size, err := strconv.ParseUint(text, 10, 64); err == nil {
		return Axis{Size: size}
	}
	m, err := Interval(0, 1, false)
	if name, rest, ok := strings.Cut(text, "("); ok {
		params, on, _ := strings.Cut(rest, ")")
		m, err = NewMeasure(name, numbers(t, params))
		text = strings.TrimPrefix(on, " on ")
	}
	require.NoError(t, err)
	if text != "" {
		ends := numbers(t, strings.NewReplacer("..", ",", "=", "").Replace(text))
		m, err = m.On(ends[0], ends[1], strings.Contains(text, "="))
		require.NoError(t, err)
	}
	return Axis{Measure: m}
}

// where reads "{a} > x" or "{a} == x".
func where(t *testing.T, text string) func(Point) (bool, error) {
	t.Helper()
	if text == "" {
		return nil
	}
	f := strings.Fields(text)
	k, bound := f[0][1]-'a', numbers(t, f[2])[0]
	return func(p Point) (bool, error) {
		x := float64(p.Index[k]) + p.Real[k]
		return f[1] == ">" && x > bound || f[1] == "==" && x == bound, nil
	}
}

func list(t *testing.T, text string, axes []Axis, keep func(Point) (bool, error)) (all [][]float64) {
	t.Helper()
	o, err := Parse(text)
	require.NoError(t, err)
	points, err := o.Start(t.Context(), axes, keep)
	require.NoError(t, err)
	for {
		p, ok, err := points.Next(t.Context())
		require.NoError(t, err)
		if !ok {
			return all
		}
		tuple := make([]float64, len(axes))
		for k := range tuple {
			tuple[k] = float64(p.Index[k]) + p.Real[k]
		}
		all = append(all, tuple)
	}
}
