package actors_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
)

func replying(body string) *echo {
	return &echo{answer: func(context.Context, string) (string, error) { return body, nil }}
}

func TestACapturedNumberKeepsEveryDigit(t *testing.T) {
	const body = `{"big": 12345678901234567.89, "near": 12345678901234567.88, "huge": 123456789012345678901234567890, "price": 1.10,
		"plain": 19.99, "zero": 0.00, "id": 18446744073709551615, "minus": -7, "o": {"x": [12345678901234567.89, 1.10]}}`
	for expression, want := range map[string]string{
		"big":                      "12345678901234567.89",
		"huge":                     "123456789012345678901234567890",
		"price":                    "1.10",
		"o":                        `{"x":[12345678901234567.89,1.10]}`,
		`json_field(o, "x")`:       "[12345678901234567.89,1.10]",
		"whole":                    "1.10",
		"text":                     "12345678901234567.89",
		`"is " + big`:              "is 12345678901234567.89",
		"-big":                     "-12345678901234567.89",
		"big + 1":                  "12345678901234568.89",
		"big + 0.01":               "12345678901234567.9",
		"big - near":               "0.01",
		"huge * 2":                 "246913578024691357802469135780",
		"huge % 100":               "90",
		"price * 3":                "3.30",
		"price + plain":            "21.09",
		"price / 2":                "0.55",
		"plain / 2":                "9.995",
		"id / 10":                  "1844674407370955161",
		"minus % 4":                "-3",
		"big > near":               "1",
		"big == near":              "0",
		"big == 12345678901234568": "0",
		"price == 1.1":             "1",
		"price < 2":                "1",
		"huge > id":                "1",
		"if(zero, 1, 2)":           "2",
		"if(price, big, 2)":        "12345678901234567.89",
		"format_f64(price, 3)":     "1.100",
		`printf("{:.1}", big)`:     "12345678901234567.9",
	} {
		d := replying(body)
		_, err := runLoad(t, d, fmt.Sprintf(`bindings: 'shared text := ""'
phases:
	p:
		ops:
			get:
				stmt: x
				capture: {big: big, near: near, huge: huge, price: price, plain: plain, zero: zero, id: id, minus: minus, o: o, text: big}
				result: whole := json_field(body, "price")
			put: {bindings: 'v := %s', stmt: '{v}'}`, expression), actors.Load{})
		if assert.NoError(t, err, expression) {
			assert.Equal(t, want, d.sent[1], expression)
		}
	}
}

func TestACapturedZeroIsFalseHoweverItIsWritten(t *testing.T) {
	_, err := runLoad(t, replying("[0.00]"), "phases: {p: {ops: {a: {stmt: x, capture: {n: /0}, verify: n}}}}", actors.Load{})
	assert.ErrorContains(t, err, "VerifyFailed")
}

func TestFolds(t *testing.T) {
	for _, c := range []struct{ body, path, want string }{
		{`{"items": null}`, "/items:count", "0"},
		{`{}`, "/items:count", "no earlier op"},
		{`{"items": null}`, "/items/*/id:count", "0"},
		{`{"items": [null, 1]}`, "/items:count", "2"},
		{`null`, "count", "0"},
		{`{}`, "count", "1"},
		{`<html>`, "/items:count", "no earlier op"},
		{`{"items": null}`, "/items:sum", "0"},
		{`[1, null, 2]`, ":sum", "3"},
		{`[{"a": 1}]`, ":sum(b)", "no earlier op"},
		{`[null]`, ":min", "(None)"},
		{`["1.10", 2.20]`, ":sum", "3.30"},
		{`[0.1, 0.2]`, ":sum", "0.3"},
		{`[18446744073709551615, 1]`, ":sum", "18446744073709551616"},
		{`[12345678901234567.89, 0.02]`, ":sum", "12345678901234567.91"},
		{`[12345678901234567.88, 12345678901234567.89, 3]`, ":max", "12345678901234567.89"},
		{`[{"a": 9007199254740993}, {"a": 9007199254740992}, {}]`, ":min(a)", "9007199254740992"},
		{`[0, -1.50]`, ":min", "-1.50"},
		{`[1, "n/a"]`, ":sum", "CaptureError: capture 'v': the sum cannot take item 1: it is not a number"},
		{`[{"a": 1}]`, ":max", "it is not a number"},
	} {
		d := replying(c.body)
		_, err := runLoad(t, d, "phases: {p: {ops: {a: {stmt: x, result: {v: '"+c.path+"'}}, b: '{v}'}}}", actors.Load{})
		if err != nil {
			assert.Greater(t, len(c.want), 5, err)
			assert.ErrorContains(t, err, c.want, c)
		} else {
			assert.Equal(t, c.want, d.sent[1], c)
		}
	}
}

func TestABindErrorSpeaksOfOneWire(t *testing.T) {
	for stmt, want := range map[string]string{
		"{a} {b}":       "{a} has no value, since no earlier op of the stanza captured 'a'",
		"{b} {a}":       "{b} has no value, since no earlier op of the stanza captured 'b'",
		"{later} {a}":   "{later} has no value, since no earlier op of the stanza captured 'b'",
		"{unset} {t}":   "(None): {unset}",
		"{{t + 1}} {a}": "it is not an integer",
	} {
		_, err := runLoad(t, replying(`{"t": "x"}`), `bindings: "extern unset: u64\nlater := b + 1"
phases: {p: {ops: {get: {stmt: x, capture: {a: /a, b: /b, t: /t}}, put: '`+stmt+"'}}}", actors.Load{})
		assert.ErrorContains(t, err, want, stmt)
	}
}

func TestASharedIntegerTakesNoFraction(t *testing.T) {
	for body, want := range map[string]string{"[2.00]": "", "[2.0]": "", "[1.5]": "ResultError", "[1.50]": "ResultError"} {
		d := replying(body)
		_, err := runLoad(t, d, `bindings: shared total := 1
phases: {p: {ops: {a: {stmt: x, capture: {n: /0}, result: 'total := total + n'}, b: '{total}'}}}`, actors.Load{})
		if want != "" {
			assert.ErrorContains(t, err, want, body)
		} else if assert.NoError(t, err, body) {
			assert.Equal(t, "3", d.sent[1], body)
		}
	}
}

func TestACapturedObjectStaysOutOfMessages(t *testing.T) {
	for _, ops := range []string{`verify: o == 1}`, `}, b: '{{hash(o)}}'`} {
		_, err := runLoad(t, replying(`[{"token": "hunter2"}]`), "phases: {p: {ops: {a: {stmt: x, capture: {o: /0}, "+ops+"}}}", actors.Load{})
		require.Error(t, err, ops)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
