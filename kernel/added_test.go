package kernel_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

func TestAddedFunctionsYieldToTheUsersOwn(t *testing.T) {
	for name, c := range map[string]struct{ file, text, call, want string }{
		"a file of that name":        {"len", "len(x: u64) -> (o: u64) := { o := x + 100 }", "len(cycle)", "103"},
		"a module in any file":       {"stats", "poisson(x: u64, m: f64) -> (o: u64) := { o := 77 }", "poisson(cycle, 0.0)", "77"},
		"a binding of its own arity": {"other", "input n: u64\npoisson := n * 2", "poisson(cycle)", "6"},
		"a module that wraps it":     {"len", "len(s: str) -> (o: u64) := { o := len(s) + 1 }", `len("abc")`, "4"},
		"a column made by it":        {"other", "input n: u64\nlen := len(\"x{n}\")", `len("abc")`, "3"},
		"a column of other arity":    {"other", "input n: u64\npoisson := n + 1", "poisson(cycle, 0.0)", "0"},
		"a broken caller":            {"draft", "f(s: str) -> (o: u64) := {\n o := len(s) +\n}", `len("abc")`, "3"},
		"one of Polydat's":           {"add", "add(x: u64, y: u64) -> (o: u64) := { o := 0 }", "add(cycle, 1)", "4"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folderOf(t, map[string]string{c.file + ".polydat": c.text})
			src := "b := " + c.call + "\na := " + c.call
			assertAt3(t, c.want, src, kernel.WithLib(dir))
			assertAt3(t, c.want, src, kernel.WithFile(filepath.Join(dir, "main.polydat")))
		})
	}
	assertAt3(t, "9", "a := len(cycle)", kernel.WithFunc("len", func(x uint64) uint64 { return 3 * x }))
}

func TestNeighboursLeaveAddedFunctionsAlone(t *testing.T) {
	const src = `a := len("abc") + rand("a") % 1000`
	_, st := started(t, withCycle+src)
	for _, text := range []string{"rand := hash(cycle)\nlen := n * 2", "rand := \"{x}\" == 1\nlen := s == 1", "len := 5 +", "(((("} {
		dir := folderOf(t, map[string]string{"rand.polydat": text, "len.polydat": text, "other.polydat": text})
		_, beside := started(t, withCycle+src, kernel.WithFile(filepath.Join(dir, "main.polydat")))
		assert.Equal(t, shown(t, st, "a"), shown(t, beside, "a"), text)
	}
}

func TestABindingThatHidesAFunctionIsPointedOut(t *testing.T) {
	lib := kernel.WithLib(folderOf(t, map[string]string{"other.polydat": "input n: u64\nlen := n * 2"}))
	p, err := kernel.Compile(withCycle+"a := len(cycle)", lib)
	require.NoError(t, err)
	require.Len(t, p.Warnings(), 1)
	assert.ErrorContains(t, p.Warnings()[0], "other.polydat, not the built-in function")
}

func TestTextAndLists(t *testing.T) {
	for expr, want := range map[string]string{
		`len("añ😀")`: "3", `len(bytes_from_hash(cycle, 5))`: "5", `len(hash_vec(cycle, 4))`: "4",
		`len(json_array(1, "a,b"))`: "2", `len(split("a,,b,", ","))`: "4", `len(split("", ","))`: "0",
		`substr("añ😀z", 1, 2)`: "ñ😀", `substr("añ😀z", cycle)`: "z", `substr("abc", 9, 1)`: "",
		`replace("aaa.", "aa", "é")`: "éa.", `replace("abc", "", "x")`: "abc",
		`split("añ", "")`: `["a","ñ"]`, `list_of()`: "[]", `list_of("a\"", cycle)`: `["a\"","3"]`,
		`join(split(",a\",b\\", ","), "--")`: `--a"--b\`, `list_at(list_of("a", "b\""), 1)`: `b"`,
		`list_contains(list_of("a\"", "b"), "a\"")`: "true", `list_contains(list_of("ab"), "a")`: "false",
		`list_sample(cycle, list_of("a", "b"), 9)`: `["a","b"]`, `list_sample(cycle, list_of("a"), 0)`: "[]",
	} {
		assertAt3(t, want, "a := "+expr)
	}
	_, err := kernel.Compile(withCycle + "a := len(cycle)")
	assert.ErrorContains(t, err, "has a length")
}

func TestListSampleIsEven(t *testing.T) {
	p, err := kernel.Compile(withCycle + `a := join(list_sample(cycle, split("abcd", ""), 2), "")`)
	require.NoError(t, err)
	state, err := p.NewState()
	require.NoError(t, err)
	counts := map[string]int{}
	for cycle := range uint64(6000) {
		state.SetInputs(cycle)
		v, err := state.Pull("a")
		require.NoError(t, err)
		counts[v.String()]++
	}
	assert.InDeltaMapValues(t, map[string]int{"ab": 1000, "ac": 1000, "ad": 1000, "bc": 1000, "bd": 1000, "cd": 1000}, counts, 120)
}

func TestZonedTimes(t *testing.T) {
	const berlin = `, "Europe/Berlin")`
	for expr, want := range map[string]string{
		`format_time("2024-07-01T10:00:00.000123Z" as timestamp, "%F %T.%f %Z %:z"` + berlin: "2024-07-01 12:00:00.000123 CEST +02:00",
		`format_time("9999-07-01T10:00:00Z" as timestamp, "%H"` + berlin:                     "12",
		`format_time("0001-01-01" as date, "%F %a", "America/New_York")`:                     "0001-01-01 Mon",
		`format_time("2011-12-30" as date, "%F", "Pacific/Apia")`:                            "2011-12-30",
		`parse_time("2024-03-31 02:30", "%F %R"` + berlin:                                    "2024-03-31T01:30:00.000Z",
		`parse_time("2024-10-27 02:30", "%F %R"` + berlin:                                    "2024-10-27T00:30:00.000Z",
		`parse_time("2024-10-27 03:00", "%F %R"` + berlin:                                    "2024-10-27T02:00:00.000Z",
		`parse_time("2024-10-27 02:30+01:00", "%F %R%:z"` + berlin:                           "2024-10-27T01:30:00.000Z",
		`parse_time("86400", "%s"` + berlin:                                                  "1970-01-02T00:00:00.000Z",
		`parse_time("1 mar 1965 7:05:00.5 pm", "%-d %b %Y %I:%M:%S.%f %p")`:                  "1965-03-01T19:05:00.500Z",
		`time_part("2023-12-31T23:30:00Z" as timestamp, "year"` + berlin:                     "2024",
		`time_part("2021-01-03" as date, "week")`:                                            "53",
		`time_part("2021-01-03" as date, "weekday")`:                                         "7",
		`truncate_time("1965-08-19" as date, "quarter")`:                                     "1965-07-01",
		`truncate_time("1965-08-19" as date, "week")`:                                        "1965-08-16",
		`truncate_time("1969-12-31T23:59:59.5Z" as timestamp, "second")`:                     "1969-12-31T23:59:59.000Z",
		`truncate_time("2024-10-27T01:30:00Z" as timestamp, "hour"` + berlin:                 "2024-10-27T01:00:00.000Z",
		`truncate_time("2024-10-27T12:00:00Z" as timestamp, "day"` + berlin:                  "2024-10-26T22:00:00.000Z",
		`truncate_time("2024-01-01T12:00:00Z" as timestamp, "hour", "Asia/Kolkata")`:         "2024-01-01T11:30:00.000Z",
		`truncate_time("2018-11-04T12:00:00Z" as timestamp, "day", "America/Sao_Paulo")`:     "2018-11-04T03:00:00.000Z",
		`substr(uuid_v7("2022-02-22T19:22:22Z" as timestamp, cycle), 0, 17)`:                 "017f22e2-79b0-700",
	} {
		assertAt3(t, want, "a := "+expr)
	}
	for expr, want := range map[string]string{
		`parse_time("2023-02-29", "%F")`:           "no such time",
		`parse_time("31 Apr 2023", "%d %b %Y")`:    "no such time",
		`parse_time("2023-366", "%Y-%j")`:          "no such time",
		`parse_time("0000-01-01", "%F")`:           "9999",
		`parse_time("2023", "yyyy")`:               "no directive",
		`parse_time("2023", "%Y", "Europe/Berln")`: "Europe/Berlin",
		`uuid_v7("1969-12-31" as date, 1)`:         "before 1970",
	} {
		_, err := kernel.Eval[string](expr)
		assert.ErrorContains(t, err, want, expr)
	}
}
