package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTenLowerMIsNeverACount(t *testing.T) {
	for _, c := range []struct{ source, args string }{
		{"params: {n: 10m}\nops: '{n}'", ""},
		{"params: {n: 5}\nops: '{{n + 1}}'", "n=10m"},
		{"params: {n: 5}\nops: '{n}'", "main.n=10m"},
		{"params: {n: '10m'}\nops: '{{n + 1}}'", ""},
		{"ops: x", "cycles=10m"},
		{"ops: x", "rate=10m"},
	} {
		got := onWorkload(t, "run", c.source, c.args)
		assert.NotEqual(t, statusOK, got.status, c)
		assert.Contains(t, got.stderr, "10M", c)
	}
	sent(t, "params: {d: 10m}\nphases: {p: {duration: '{d}', cycles: 1, ops: '{d}'}}", "", "10m")
	sent(t, "params: {n: 10m, k: 2k, video: 1080p}\nops: '{n} {k} {video}'", "n=10M", "10000000 2000 1080p")
}

func TestNoAndOffAreFalseInAConditionAndTextElsewhere(t *testing.T) {
	const source = `
params: {flag: no, zip: "01", quoted: "no"}
ops:
  a: {if: flag, stmt: then}
  b: {if: "!{flag}", stmt: else}
  c: {if: quoted, stmt: '{flag} {{if(flag, 1, 2)}} {{flag + zip}} {{flag == "no"}} {{flag == false}}'}`
	sent(t, source, "cycles=3", "else\nno 2 no01 1 1")
	sent(t, source, "cycles=3 flag=Off", "else\nOff 2 Off01 0 1")
	sent(t, source, "cycles=3 flag=yes", "then\nyes 1 yes01 0 0")
	sent(t, "params: {country: no}\nops: '{country}'", "country=se", "se")
	sent(t, "params: {country: no}\nphases: {p: {for_each: 'c in {country}', ops: '{c}'}}", "", "no")
	sent(t, "phases: {p: {for_each: 'cache in off, on', ops: {a: {if: cache, stmt: '{cache}'}}}}", "", "on")
}

func TestTheLoaderReadsPolydatAsTheKernelDoes(t *testing.T) {
	sent(t, "ops: {a: {stmt: x, result: 'a := 1 b := 2'}, b: '{a} {b}'}", "cycles=2", "x\n1 2")
	sent(t, "bindings: 'extern /* a count */ n: u64 = 1'\nops: '{n}'", "n=2", "2")
	sent(t, "ops: {a: {if: 'if {cycle} {cycle} else {one}', bindings: 'one := 1', stmt: x}}", "", "x")
	sent(t, "ops: '{{<<<it''s }>>>}}'", "", "it's }")
	sent(t, `phases: {p: {for_each: 'a in ["x, b in y"]', ops: '{a} {b}'}}`, "", "x, b in y {b}")
}
