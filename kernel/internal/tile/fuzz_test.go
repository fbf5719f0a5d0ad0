package tile_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/fuzztest"
)

var (
	// unfit matches what could write a file or leave the tile, however it is spelt, and the ways to write a large number.
	unfit = regexp.MustCompile(`fft|emit|>>>|\\[ux]|\d{4}|\d[KMGTPxXeE_]|<<|\*\*|random_|_millis|thread_id|counter`)
	// asksForInvalid matches what lets a JSON tile give invalid JSON.
	asksForInvalid = regexp.MustCompile(`!|sep`)
)

// FuzzTile holds that a refusal names its place, that the engines agree, that a JSON tile gives JSON, and that plain text is kept.
func FuzzTile(f *testing.F) {
	forms := []string{"tile t := <<<%>>>", "tile t : csv := <<<%>>>", "tile t : json := <<<%>>>", "t := polytile_json(<<<%>>>)",
		`tile t : json (delims "<" ">", sigil "#") := <<<%>>>`}
	for form, body := range []string{
		`a ${n | 04x} ${${ ${s!} ${x: f64 | >8.2} @if n % 2 { odd } @else { {even} } @for k in 1..3, j in a,b where k > 1 sep "-" { ${k}${j} }`,
		`${n},${s},@for k in 0..{m} { ${k + n: str} },${u}`,
		`{"a": "x${s}@for k in 0..{m} sep \"; \" {${k}}", "b": [@for k in 0..3 { ${x} }], "c": @if n { ${s} } @else { null }, "d": -${n}, "e": ${u}}`,
		`{"a": ["@for k in 0..{m}", "${k}", {"b${k}": "${s}!"}], "@if n": {"c": "${x: str}"}, "@else": {}, "d": ["@if m", 1, "@else", 2], "e": {"@for k in 1,2": {"${k}": 1}}}`,
		`[1, #if m { <s>, } "<n | 3>"]`,
	} {
		f.Add(uint8(form), body)
	}
	noFiles := link.SealedBundle(nil)
	f.Chdir(f.TempDir())
	f.Fuzz(func(t *testing.T, form uint8, body string) {
		if len(body) > 2<<10 || unfit.MatchString(body+">>") {
			t.Skip()
		}
		statement := forms[int(form)%len(forms)]
		src := "input n: u64\nm := n % 4\nx := n / 8.0\ns := \"a,\\\"\\\\\\n{n}\"\ntile u : json := [${n}]\n" + strings.Replace(statement, "%", body, 1)
		var rows []string
		fuzztest.Frugally(t, len(src), func() { rows = render(t, src, link.WithBundle(noFiles), kernel.WithEngine(kernel.Closure)) })
		require.Equal(t, rows, render(t, src, link.WithBundle(noFiles), kernel.WithEngine(kernel.Interpreter)))
		for _, row := range rows {
			if strings.Contains(statement, "json") && !asksForInvalid.MatchString(body) {
				require.True(t, json.Valid([]byte(row)), row)
			} else if statement == forms[0] && !strings.ContainsAny(body, "$@\r\n") {
				require.Equal(t, strings.TrimSpace(body), strings.TrimSpace(row))
			}
		}
	})
}

// render gives the rows that do not fail.
func render(t *testing.T, src string, opts ...kernel.Option) (rows []string) {
	t.Helper()
	p, err := kernel.Compile(src, opts...)
	if err != nil {
		require.Regexp(t, `^\S*\d+:\d+: `, err.Error())
		require.NotRegexp(t, `panic: |internal error`, err.Error())
		return nil
	}
	st, err := p.NewState()
	if err != nil {
		return nil
	}
	for _, n := range []uint64{0, 1, 7} {
		st.SetInputs(n)
		if v, err := st.Pull("t"); err == nil {
			rows = append(rows, v.String())
		} else {
			require.NotRegexp(t, `panic: |internal error`, err.Error())
		}
	}
	return rows
}
