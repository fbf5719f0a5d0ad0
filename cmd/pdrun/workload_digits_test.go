package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	amounts = `{"amt": 12345678901234567.89, "fee": 1.10, "a": 0.1, "b": 0.2, "text": "2.50", "n": 500}`
	// paying is the start of an op whose reply, which stdout echoes, has those amounts.
	paying = "{stmt: '" + amounts + "', capture: {amt: /amt, fee: /fee, a: /a, b: /b, text: /text, n: /n}"
)

func computing(expr string) string {
	return `params: {zip: "02134", ver: "1.10", long: "12345678901234567.00", tenth: 0.1}
bindings: |
  // zip ver long tenth
  limit := 12345678901234567.5
ops:
  a: ` + paying + "}\n  b: '{{" + expr + " }}'"
}

func TestANumberKeepsItsDigits(t *testing.T) {
	const zip = "if(cycle == 1, zip, 10001)"
	for expr, want := range map[string]string{
		"amt == 12345678901234567.00": "0", "amt == 12345678901234567.89": "1", "amt == 12345678901234568.0": "0", "amt > limit": "1",
		"amt - 12345678901234567.00": "0.89", "amt + -12345678901234567.5": "0.39", "amt == long": "0", "amt > long": "1", "amt - long": "0.89",
		"amt + ver": "12345678901234568.99", "a + b": "0.3", "b + 0.1": "0.3", "b + tenth": "0.3", "fee + text": "3.60", "fee == 1.1": "1",
		"long + 0": "12345678901234567.00", "long + 0.01": "12345678901234567.01", "amt / 100": "123456789012345.6789", "amt % 10": "7.89",
		"if amt > 0 { amt } else { 0.0 }": "12345678901234567.89", "if amt < 0 { amt } else { 0.0 }": "0.0",
		"format_f64(amt, 1)": "12345678901234567.9", "format_f64(long)": "12345678901234567.00", "format_f64(fee, 3)": "1.100",
		"floor_to_u64(amt)": "12345678901234567", "round_to_u64(amt)": "12345678901234568", "ceil_to_u64(long)": "12345678901234567",
		"floor_to_u64(-amt)": "0", "floor_to_u64(fee)": "1", "sqrt(amt as f64) > 1": "1", "sqrt(fee) > sqrt(a)": "1",
		zip: "02134", zip + " + 1": "2135", zip + " > 2000": "1", zip + " == 2134": "1", "mod(" + zip + ", 100)": "34",
		"if(cycle == 1, ver, 2)": "1.10", "if(cycle == 0, ver, 2)": "2", "if(cycle == 1, ver, 2) * 2": "2.2",
	} {
		sent(t, computing(expr), "cycles=2", amounts+"\n"+want)
	}
	for _, expr := range []string{"sqrt(amt)", "sqrt(long)", "amt % 1.0"} {
		got := onWorkload(t, "run", computing(expr), "cycles=2")
		assert.NotEqual(t, statusOK, got.status, expr)
		assert.Contains(t, got.stderr, "'as f64'", expr)
	}
}

func totalling(declared, keys string) string {
	return "bindings: 'shared total" + declared + "'\nphases:\n  p: {cycles: 2, ops: {a: " + keys + "}}}\n  q: {ops: '{total}'}"
}

func TestASharedTotalIsExact(t *testing.T) {
	const add = paying + ", result: 'total := total + amt + fee'"
	for _, declared := range []string{": dyn := 0", ` := "0"`} {
		sent(t, totalling(declared, add), "", amounts+"\n"+amounts+"\n24691357802469137.98")
	}
	got := onWorkload(t, "run", totalling(` := ""`, paying+", result: 'total := total + fee'"), "")
	assert.Contains(t, got.stderr, "would join two numbers")
}

func TestASharedWireIsJudgedByItsNewValue(t *testing.T) {
	const add = paying + ", result: 'total := total + n', verify: total <= "
	sent(t, totalling(" := 0", add+"1000"), "", amounts+"\n"+amounts+"\n1000")
	assert.Contains(t, onWorkload(t, "run", totalling(" := 0", add+"999"), "").stderr, "VerifyFailed")
	assert.Contains(t, onWorkload(t, "run", totalling(" := 7", "{stmt: '"+amounts+"', capture: {total: /id}"), "").stderr, "CaptureError")
}

func TestABoolParamTakesOnlyBools(t *testing.T) {
	t.Setenv("F", "off")
	const source = "params: {f: true}\nops: '{f}'"
	for text, want := range map[string]string{"no": "false", "OFF": "false", "env:F": "false", "yes": "true", "on": "true"} {
		sent(t, source, "f="+text, want)
	}
	assert.Contains(t, onWorkload(t, "run", source, "f=nope").stderr, "the param 'f' is a bool")
}

func TestNoMemberShowsASecret(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }))
	defer server.Close()
	for _, keys := range []string{
		`body: '{"user": "{cycle}", "password": "s3same"}'`, `body: {password: "s3same-{cycle}"}`, `body: '{"password":"s3same-{cycle}"}'`,
		`content_type: application/x-www-form-urlencoded, body: {a: 1, password: "s3same-{cycle}"}`,
		`hedaers: {Authorization: Bearer s3same}`, `bdoy: {password: "s3same-{cycle}"}`,
	} {
		for _, flag := range []string{"--dry-run", "--trace"} {
			got := onWorkload(t, "run", "ops: {a: {adapter: http, method: POST, uri: /x, "+keys+"}}", flag+" base_url="+server.URL)
			assert.Contains(t, got.stdout+got.stderr, "***", keys)
			assert.NotContains(t, got.stdout+got.stderr, hiddenText, keys)
		}
	}
}

func TestABareAtInADSNIsRefused(t *testing.T) {
	for _, password := range []string{"p@s3same", "p@s3same/x", "12/s3same"} {
		got := onWorkload(t, "check", "params: {adapter: postgres, dsn: 'postgres://u:"+password+"@127.0.0.1/db'}\nops: select 1", "")
		assert.Contains(t, got.stderr, "write '@' as %40")
		assert.NotContains(t, got.stderr, hiddenText)
	}
}
