package main

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

// sent checks what a workload prints, on every engine.
func sent(t *testing.T, source, args, want string) {
	t.Helper()
	for _, engine := range []string{"interpreter", "closures", "native"} {
		got := onWorkload(t, "run", source, args+" --engine "+engine)
		assert.Equal(t, statusOK, got.status, "%s\n%s", source, got.stderr)
		assert.Equal(t, want+"\n", got.stdout, "%s\n%s", source, got.stderr)
	}
}

func TestAParamIsSentAsWritten(t *testing.T) {
	t.Setenv("ZIP", "00501")
	for _, c := range []struct{ declared, args, want string }{
		{`"02134"`, "", `"02134"`},
		{`"10001"`, "", `"10001"`},
		{`"10001"`, "p=1.10", `"1.10"`},
		{`'5m'`, "", `"5m"`},
		{`word`, "p=007", `"007"`},
		{`02134`, "", `"02134"`},
		{`10001`, "p=02134", `"02134"`},
		{`"1"`, "main.p=1e3", `"1e3"`},
		{`env:ZIP`, "", `"00501"`},
		{`1`, "p=env:ZIP", `"00501"`},
		{`123456789012345678901234`, "", `"123456789012345678901234"`},
		{`-5`, "", `-5`},
		{`1`, "p=-9007199254740993", `-9007199254740993`},
		{`2K`, "", `2000`},
		{`1_000`, "", `1000`},
		{`-1_000.5`, "", `-1000.5`},
		{`10`, "p=1_000", `1000`},
		{`10`, "p=1e6", `1000000`},
		{`10`, "p=2.0", `2.0`},
		{`0.5`, "p=1e3", `1000.0`},
		{`2024_01`, "", `"2024_01"`},
		{`"1_000"`, "", `"1_000"`},
		{`0.5`, "", `0.5`},
		{`true`, "p=false", `false`},
		{`"true"`, "", `"true"`},
	} {
		sent(t, "params:\n  p: "+c.declared+"\nops: {a: {v: '{p}', params: {format: json}}}", c.args, `{"v":`+c.want+"}")
	}
}

func TestQuotedDigitsServeAsANumber(t *testing.T) {
	t.Setenv("N", "100")
	for expr, want := range map[string]string{
		"n + 1": "101", "1 + n": "101", "n + n": "200", "n - 1": "99", "n * 2": "200", "250 / n": "2", "(cycle + 250) % n": "50",
		"-n": "-100.0", "n > 99": "1", "n == 100": "1", `n == "100"`: "1", "n << 1": "200", "n as f64": "100.0",
		"mod(cycle + 250, n)": "50", "hash(n) == hash(100)": "1", "sqrt(n)": "10.0", "twice(n)": "200", "alias + 1": "101", "fixed + 1": "101",
		"if(cycle == 0, n, 5) + 1": "101", "if(cycle == 0, n, zip) + 1": "101", "if(cycle == 0, zip, n)": "02134", "if(zero, 1, 2)": "2",
		"late + 1": "101", "cell + 1": "101", "typed + 1": "101", "zero || 0": "0", "default_or(n, zip) + 1": "101",
		`"z" + zip`: "z02134", `zip + "z"`: "02134z", `"{zip}-{n}"`: "02134-100", "big + 1": "10001", "half * 2": "1.0", "off + 1": "-4",
		"below + cycle": "-7", "doc": `{"n": 100, "zip": "02134"}`, `"1" + "2"`: "12",
	} {
		for _, n := range []string{`"100"`, "env:N"} {
			sent(t, `
params: {n: `+n+`, zip: "02134", big: "10k", half: "0.50", off: -5, below: "-7", zero: "0"}
bindings: |
  // zip big half off below zero
  alias := n
  const fixed := n
  shared cell := n
  shared typed: u64 := n
  late := if(cycle == 0, n, n)
  tile doc : json := {"n": ${n: u64}, "zip": ${zip}}
ops:
  a:
    bindings: |
      twice(x: u64) -> (y: u64) := { y := x + x }
      v := `+expr+`
    stmt: "{v}"`, "", want)
		}
	}
}

func TestQuotedDigitsInSettingsAndConditions(t *testing.T) {
	sent(t, `
params: {n: "2", r: "1k", off: "0", zip: "02134"}
phases:
  p:
    cycles: "{n}"
    rate: "{{r * 2}}"
    for_each: k in 0..{n} where {k} + 1 < {n} && {k} < {n}
    ops:
      skipped: {stmt: never, if: "{off}"}
      a:
        stmt: '{"n": {n}, "zip": "{zip}", "k": {k}}'
        capture: {got: /n, code: /zip}
        verify: got == n && code == zip && got >= n`, "", "{\"n\": 2, \"zip\": \"02134\", \"k\": 0}\n{\"n\": 2, \"zip\": \"02134\", \"k\": 0}")
}

func TestASetKeepsItsValues(t *testing.T) {
	for value, want := range map[string]string{
		`"02134"`: `"02134"`, `02134`: `"02134"`, `"1.10"`: `"1.10"`, `-5`: `-5`, `7`: `7`, `"fast"`: `"fast"`, `n`: `3`, `'"n"'`: `"n"`,
		`'^\d{3}$'`: `"^\\d{3}$"`, `'{n}: \d{3}'`: `"3: \\d{3}"`,
	} {
		sent(t, "params: {n: 3, format: json}\nbindings: m := n\nphases: {p: {ops: {a: {v: '{v}'}}}}\n"+
			"scenarios: {default: [{set: {v: "+value+"}, phases: [p]}]}", "", `{"v":`+want+"}")
	}
	sent(t, "params: {of_2: 9}\nphases: {p: {for_each: 'x in {of_{v}}', ops: '{{v + w + x}}'}}\n"+
		`scenarios: {default: [{set: {v: 2, w: "010"}, phases: [p]}]}`, "", "21")
	got := onWorkload(t, "check", "params: {n: 3}\nphases: {p: {ops: '{v}'}}\nscenarios: {default: [{set: {v: 'n'}, phases: [p]}]}", "")
	assert.Contains(t, got.stderr, "leave out the quotes")
}

func TestASweepKeepsItsValues(t *testing.T) {
	for _, c := range []struct{ param, sweep, args, want string }{
		{"1", `{z: ["02134", "10001"]}`, "", "02134 2135\n10001 10002"},
		{"1", `{z: ["02134", "10001"]}`, "z=02134", "02134 2135"},
		{"1", `{z: [02134, 10001]}`, "", "02134 2135\n10001 10002"},
		{"1", `{z: "1.10"}`, "", "1.10 2.1"},
		{"1", `"z in 01, 12"`, "", "01 2\n12 13"},
		{"1", `["z in 01, 2", "z in 03, 4"]`, "", "01 2\n2 3\n03 4\n4 5"},
		{"1", `{z: ["a, b", "{3}", "x{p}"]}`, "", "a, b a, b1\n{3} {3}1\nx1 x11"},
		{"1", `{z: ["{p}", 5]}`, "", "1 2\n5 6"},
		{`["1.10", "1.2"]`, `"z in {p}"`, "", "1.10 2.1\n1.2 2.2"},
		{`"1,10"`, `"z in {p}"`, "", "1 2\n10 11"},
		{`"1,10"`, `"z in {p}"`, "p=007,10", "007 8\n10 11"},
	} {
		sent(t, "params: {p: "+c.param+"}\nbindings: q := p\nphases: {a: {ops: '{z} {{z + 1}}', for_each: "+c.sweep+"}}", c.args, c.want)
	}
}

func TestScalarsOfABody(t *testing.T) {
	sent(t, `ops: {a: {stmt: {a: "007", b: 007, c: -007, d: +15551234567, e: 1.10, f: -5, g: 12345678901234567890123, h: null}}}`, "",
		`{"a":"007","b":"007","c":"-007","d":"+15551234567","e":1.10,"f":-5,"g":12345678901234567890123,"h":null}`)
}

func TestTextArrivesUnchanged(t *testing.T) {
	for _, text := range []string{
		`select '555' ~ '^\d{3}$', 'a' ~ '\p{L}{2,}'`, `select '{a,b}'::text[], '{abc}'::text[], '{{1}}', '{{a,b}}', '{{"a"}}', '{1.5}', '{true}'`,
		"-- it's\nselect '[id]', [abc]", "/* it's */ select '[got]' /* [got] */", `select $$ [got] $$, $f$ ' [got] $f$, E'\' [got]'`,
		"select arr[got], ARRAY [got], ARRAY[[got], [got]]", "[INFO] x", "[id] x", "[count] x", "query { user { email } }", `up{job="x"}`, "{ } {{ }} {!} {",
	} {
		source := "bindings: id := 1\nops:\n  a: " + strconv.Quote(text) + "\n  b: {stmt: '{got}{id}', if: '0', capture: {got: /x}}"
		sent(t, source, "", text)
		assert.NotContains(t, onWorkload(t, "check", source, "").stderr, "warning", text)
	}
}

func TestEscapesAndCaptures(t *testing.T) {
	sent(t, "bindings: id := 1\nops: |-\n  {{\"{\"}}id} {{'{'}}usr_id} {id} {{1 + 2}}", "", "{id} {usr_id} 1 3")
	sent(t, "ops:\n  - |-\n    -- it's\n    [x as got] [unread] {{\"[\"}}got]\n  - {stmt: '{got}', if: '0'}", "", "-- it's\nx [unread] [got]")
	sent(t, "phases: {p: {for_each: 'mode in a, b', ops: '[mode] {mode}'}}", "", "[mode] a\n[mode] b")
}

func TestASlipDoesNotPassInSilence(t *testing.T) {
	const head = "bindings: user_id := 1\n"
	for source, want := range map[string]string{
		head + `ops: "/users/{usr_id}"`:                              `did you mean 'user_id'? To send the braces as text, write {{"{"}}usr_id}`,
		head + `ops: "'{{usr_id + 1}}'"`:                             "did you mean 'user_id'?",
		head + `ops: "{{user_id +}}"`:                                "expected",
		head + `ops: "{user_id + offset}"`:                           "unknown wire: 'offset'",
		`phases: {a: {bindings: n := 1, ops: x}, b: {ops: "{n}"}}`:   `write {{"{"}}n}`,
		`ops: {a: {stmt: x, verfy: ok}}`:                             "did you mean 'verify'?",
		`ops: {a: {stmt: x, ratoi: 2}}`:                              "did you mean 'ratio'?",
		`ops: {a: {id: 1, captrue: {a: /a}, params: {format: csv}}}`: "did you mean 'capture'?",
		"ops:\n  a:\n    stmt: x\n    if: ! cycle":                   "put the value in quotes",
		"ops:\n  a: !important text":                                 "put the value in quotes",
	} {
		got := onWorkload(t, "check", source, "")
		assert.Equal(t, statusFailure, got.status, source)
		assert.Contains(t, got.stderr, want)
	}
	for source, want := range map[string]string{
		`ops: "where name = '{customer}'"`:                  "{customer} names no wire",
		`ops: {a: {stmt: x, cycles: 5}}`:                    "'cycles' has no effect",
		"params: {cycles: 5}\nphases: {p: {ops: x}}":        `the param 'cycles' has no effect`,
		"params: {rate: 5}\nphases: {p: {ops: x, rate: 9}}": `the param 'rate' has no effect`,
		"ops: x\nphases: {p: {ops: y}}":                     "no phase runs the op",
	} {
		got := onWorkload(t, "check", source, "")
		assert.Equal(t, statusOK, got.status, source)
		assert.Contains(t, got.stderr, want)
	}
	sent(t, "ops: {a: {id: 1, error: 2, game: 3, rating: 4, op: {radio: 5}}}", "format=csv", "1,2,3,4,5")
	assert.Contains(t, pdrun(t, "", "check", tempFile(t, "w.yaml", "params: {p: a}\nops: '{p}'"), "p=caf\xe9").stderr, `"p" is not UTF-8`)
}
