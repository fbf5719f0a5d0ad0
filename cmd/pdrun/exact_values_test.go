package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestValuesAreExactOrRefused(t *testing.T) {
	const one = "--cycles 1"
	for _, c := range []struct{ src, flags, rows, fault string }{
		{src: `x := printf("{} {} {} {} {}", 8.2M, 4.1M, 2.01K, 4.1G, 0.0625K)`, flags: one, rows: "8200000 4100000 2010 4100000000 62.5"},
		{src: "extern n: u64 = 1\nx := n", flags: one + " n=8.2M", rows: "8200000"},
		{src: "for k in 1..2 { cursor c = range(0,3) cursor d = range(0,3) x := d.ordinal }", rows: "0 1 2"},
		{src: "for k in 1..2 { cursor c = range(0,2) cursor d = range(0,9) x := d.ordinal }", rows: "0 1"},
		{src: "cursor c = range(0,6)\nfor k in 1,2 { x := c.ordinal }", fault: "cursor 'c'"},
		{src: "cursor c = range(0,6)\no := hash(c.ordinal) % 9\nfor k in 1,2 { for j in 1,2 { x := o } }", fault: "cursor 'c'"},
		{src: `for z in "02134, 10001" { x := z }`, rows: "02134 10001"},
		{src: `for z in "1.10, 1.1" { x := z }`, rows: "1.10 1.1"},
		{src: `for z in "1.0, 2.5, 5e-1" { x := z + 1 }`, rows: "2.0 3.5 1.5"},
		{src: "for z in 1K,2Ki,5 { x := z + 1 }", rows: "1001 2049 6"},
		{src: "for z in 4K,HD { x := z }", rows: "4K HD"},
		{src: `for p in "2.567, 007, 3" { x := printf("{:.2}", p) }`, rows: "2.57 7.00 3.00"},
		{src: `x := printf("{:.1}", "{cycle}.26")`, rows: "0.3 1.3 2.3 3.3 4.3 5.3 6.3 7.3 8.3 9.3"},
		{src: "p := \"2.567\"\ntile x := \"${p | .2}\"", flags: one, rows: "2.57"},
		{src: `x := printf("{:x} {:X}", "255", 254.0)`, flags: one, rows: "ff FE"},
		{src: `x := printf("{:x}", 2.5)`, flags: one, rows: "2.5"},
		{src: `x := printf("{:x}", "2.5")`, fault: "whole number"},
		{src: `x := printf("{:.2}", "n/a")`, fault: "takes a number"},
		{src: "x := lerp(hash(cycle), 10.0, 20.0)", fault: "takes a fraction"},
		{src: "x := !unfair_coin(cycle, 1.0) + !n_of(cycle, 0, 2) + !fair_coin(cycle) + fair_coin(cycle)", flags: one, rows: "2"},
		{src: "x := round_to_i64(cycle + 9007199254740993)", flags: one, rows: "9007199254740993"},
		{src: "x := floor_to_u64(cycle + 9007199254740993) + ceil_to_u64(to_i64(cycle) - 5)", flags: one, rows: "9007199254740993"},
		{src: "cursor c = range(0,6)\nx := c.ordinal", flags: "--start 4", rows: "4 5"},
		{src: "cursor c = range(0,6)\nx := c.ordinal", flags: "--start 9"},
		{src: "for k in 1,2 { x := k + cycle }", flags: "--start 4", fault: "--start has no effect"},
		{src: "o := cycle\nfor k in 1,2 { x := k + o }", flags: "--start 4", rows: "5 6"},
		{src: "x := 1", flags: "--emit parquet --out " + filepath.Join(t.TempDir(), "y.csv"), fault: "cannot hold"},
	} {
		got := runSource(t, c.src, "--outputs x "+c.flags)
		if c.fault != "" {
			assert.NotZero(t, got.status, c.src)
			assert.Contains(t, got.stderr, c.fault, c.src)
			continue
		}
		assert.Zero(t, got.status, "%s: %s", c.src, got.stderr)
		assert.Equal(t, strings.Fields("x "+c.rows), strings.Fields(got.stdout), c.src)
	}
}

func TestTotalsAreNotData(t *testing.T) {
	for rows, fault := range map[string]string{
		"cash,100.50|sales,-80.25|vat,-20.25|Total,0.00":          "line 5 looks like a total",
		"a,10|b,20|Subtotal,30|c,5|d,6|Subtotal,11|Total,41":      "line 4 looks like a subtotal",
		"a,10|b,20|East Total,30|c,5|West Total,5|Grand Total,35": "line 4 looks like a subtotal",
		"a,100|b,250|Total,350|Average,175|Count,2":               `"..-3"`,
		"a,100|b,250|Count,2|Total,350":                           `"..-2"`,
		"a,EUR 10.00|b,EUR 5.00|Total,EUR 15.00":                  "a total",
		"a,10 kg|b,5 kg|Total,15 kg":                              "a total",
		"a,80|b,50-|Total,30":                                     "a total",
		"a,80|b,−50|Total,30":                                     "a total",
		"Shell,1|BP,2|Total,3|Eni,4":                              "",
		"Shell,0|BP,0|Total,0":                                    "",
		"a,1|b,2|Total,7|Count,2":                                 "",
	} {
		path := tempFile(t, "a.csv", "acct,amt\n"+strings.ReplaceAll(rows, "|", "\n")+"\n")
		got := runSource(t, fmt.Sprintf(`x := csv_field(cycle, %q, "amt")`, path), "")
		assert.Equal(t, fault == "", got.status == 0, "%s: %s", rows, got.stderr)
		assert.Contains(t, got.stderr, fault, rows)
	}
}
