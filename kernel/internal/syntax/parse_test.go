package syntax_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
)

func file(text string) *diag.File { return &diag.File{Name: "f", Text: text} }

var expressions = map[string]string{
	"[0XfF, 007, 1E2, 2.5e-1]":                      "[255, 7, 100.0, 0.25]",
	"[2K, 1Ki, 2000m, 9m, 2.5K, 2000.0m, 1500.0m]":  "[2000, 1024, 2.0, 0.009, 2500, 2, 1.5]",
	"18446744073709551.616K":                        "18446744073709551615",
	"a || b && c == d < e | f ^ g & h << i + j * k": "(a || (b && (c == (d < (e | (f ^ (g & (h << (i + (j * k))))))))))",
	"a - b - c * d":                                 "((a - b) - (c * d))",
	"-2 ** 3 ** x as f64":                           "((-2) ** (3 ** (x as f64)))",
	"-x as f64 as str":                              "(((-x) as f64) as str)",
	"f(a.b.c, n: input, g(), [])":                   "f(a__b__c, n:input, g(), [])",
	"1 /* a */ + # b\n 2 // c":                      "(1 + 2)",
	"if a { 1 } else if (b) { 2 } else { 3 }":       "if(a, 1, if(b, 2, 3))",
	"if (a + 1) > b { 1 } else { 2 } + 3":           "(if(((a + 1) > b), 1, 2) + 3)",
	"if(a, 1, 2)":                                   "if(a, 1, 2)",
	`"a\n\t\\\"\'\d"`:                               `"a\n\t\\\"\\'\\d"`,
	"'a\r\nb'":                                      `"a\nb"`,
	"<<<\r\na\\n\r\n{b}\r\n\r\n>>>":                 `["a\\n\n" "\n"]<b>`,
	"<<<\n>>>":                                      `""`,
	`"{{{a}}} } {b + 1}"`:                           `["{" "} } " ""]<a, (b + 1)>`,
	`'{f("}{x}")}'`:                                 `["" ""]<f(["}" ""]<x>)>`,
	`"{if a { 1 } else { 2 }}"`:                     `["" ""]<if(a, 1, 2)>`,
	`["{{a}}", "{a} {}", "{a} {", "{a:05}"]`:        `["{{a}}", "{a} {}", "{a} {", "{a:05}"]`,
	`'{"k": {a}}'`:                                  `"{\"k\": {a}}"`,
}

func TestExpressions(t *testing.T) {
	for src, want := range expressions {
		e, err := syntax.ParseExpr(file(src))
		require.NoError(t, err, src)
		assert.Equal(t, want, show(e), src)
	}
	_, err := syntax.ParseExpr(file("1 2"))
	assert.ErrorContains(t, err, "f:1:3: expected an operator")
}

var programs = map[string]string{
	"":                                       "",
	"\uFEFFinput a\r\ninput (b: f64, c)\r\n": "input(a:u64), input(b:f64, c:u64)",
	"extern a: str extern b: f64 = -1.5":     "extern a:str=, extern b:f64=(-1.5)",
	"const a := 1 volatile shared b: f64 := 2 pragma strict": "const a=1, shared volatile b:f64=2, pragma strict",
	"a := b\n(c, d) := f(a)":                                 "a=b, (c, d)=f(a)",
	"a := f\n(c, d)\nas := 1":                                "a=f(c, d), as=1",
	"m(a: u64 b: str,) -> (o: u64) := { o := a } v := m(1)":  "m(a:u64, b:str)(o:u64){o=a}, v=m(1)",
}

func TestStatements(t *testing.T) {
	for src, want := range programs {
		stmts, errs := syntax.Parse(file(src))
		require.Empty(t, errs, src)
		assert.Equal(t, want, showAll(stmts), src)
	}
}

var faults = map[string]string{
	"x = 1":                       "':=' binds a name",
	"x := 1;":                     "f:1:7: unexpected character ';'",
	"x := 'é' @":                  "f:1:10: unexpected character '@'",
	"x := \"open\\":               "f:1:6: unclosed string",
	"x := <<< a":                  "f:1:6: unclosed heredoc",
	"x := 1\n# \xff":              "f:2:3: invalid UTF-8",
	"x := 18446744073709551616":   "number out of range",
	"x := 20000P":                 "number out of range",
	"x := 1_000":                  "unexpected '_000' in a number",
	"x := 1.":                     "digits on both sides",
	"hash(x)":                     "f:1:1: an expression is not a statement",
	"x :=\ny := 2":                "f:2:1: expected an expression",
	"x := f(1,)":                  "expected an expression, found ')'",
	"x := f(1 2)":                 "expected ',' or ')'",
	"x := if a { 1 }":             "f:1:6: 'if' needs an 'else'",
	"input ()":                    "expected a name",
	"inptu x":                     "did you mean 'input'?",
	"input := 1":                  "'input' is a keyword",
	"extern s: String":            "`String` is no longer a type keyword; write `str`",
	"extern s: bytse":             "did you mean 'bytes'?",
	"const const x := 1":          "'const' is repeated",
	"volatile const x := 1":       "a const cannot also be",
	"const (a, b) := f()":         "takes no modifier",
	"x: u64 := 1":                 "only a shared binding",
	"m(a: u64) -> () := { o := a": "f:1:20: unclosed module 'm'",
	"m(a: u64) -> () := {\no := +\np := 1\n}": "f:2:6: expected an expression",
	"tile t : xml := 'a'":                     "unknown encoding",
}

func TestFaults(t *testing.T) {
	for src, want := range faults {
		_, errs := syntax.Parse(file(src))
		if assert.Len(t, errs, 1, src) {
			assert.ErrorContains(t, errs[0], want, src)
		}
	}
}

func TestSeveralFaults(t *testing.T) {
	_, errs := syntax.Parse(file("a := f(1 2,\n  3)\nb := 1\nc :=\nd := @\ne = 1"))
	require.Len(t, errs, 4)
	for i, place := range []string{"f:1:10:", "f:5:1:", "f:5:6:", "f:6:3:"} {
		assert.ErrorContains(t, errs[i], place)
	}
	_, errs = syntax.Parse(file(strings.Repeat("a = 1\n", 50)))
	assert.Len(t, errs, 20)
}

func TestHolesPointIntoTheFile(t *testing.T) {
	for _, src := range []string{`"\n\\{here}"`, "<<<\r\na\r\n{here}>>>", `"\t{\"\\n{here}\"}"`} {
		e, err := syntax.ParseExpr(file(src))
		require.NoError(t, err)
		for s, ok := e.(*syntax.Interpolation); ok; s, ok = e.(*syntax.Interpolation) {
			e = s.Holes[0]
		}
		assert.Equal(t, strings.Index(src, "here"), e.Position().Offset, src)
	}
}

func TestLimits(t *testing.T) {
	for open, shut := range map[string]string{
		"(": ")", "f(": ")", "[": "]", "-": "", "2 ** ": "", "if a { 1 } else { ": "}", "if a { 1 } else ": "",
	} {
		nest := func(n int) error {
			core := "1"
			if strings.HasSuffix(open, "else ") {
				core = "{ 1 }"
			}
			_, err := syntax.ParseExpr(file(strings.Repeat(open, n) + core + strings.Repeat(shut, n)))
			return err
		}
		assert.NoError(t, nest(syntax.MaxDepth), open)
		assert.ErrorContains(t, nest(syntax.MaxDepth+1), "more than 1000 levels", open)
	}
	for src, want := range map[string]string{
		`x := "{` + strings.Repeat("-", syntax.MaxDepth) + `1}"`:  "more than 1000 levels",
		strings.Repeat("m(a: u64) -> () := {", syntax.MaxDepth+1): "more than 1000 levels",
		strings.Repeat(" ", syntax.MaxSource+1):                   "limit of 16 MiB",
	} {
		_, errs := syntax.Parse(file(src))
		require.Len(t, errs, 1)
		assert.ErrorContains(t, errs[0], want)
	}
	_, err := syntax.ParseExpr(file(strings.Repeat("1 + ", 50_000) + "1"))
	assert.NoError(t, err)
}

func FuzzParse(f *testing.F) {
	for src := range expressions {
		f.Add("x := " + src)
	}
	for _, table := range []map[string]string{programs, faults} {
		for src := range table {
			f.Add(src)
		}
	}
	f.Fuzz(func(t *testing.T, src string) {
		stmts, errs := syntax.Parse(file(src))
		for _, err := range errs {
			var placed *diag.Error
			require.ErrorAs(t, err, &placed)
			require.NotEmpty(t, placed.Error())
		}
		if !strings.ContainsAny(src, "\r\uFEFF") {
			saved, savedErrs := syntax.Parse(file("\uFEFF" + strings.ReplaceAll(src, "\n", "\r\n")))
			require.Equal(t, len(errs) > 0, len(savedErrs) > 0)
			require.Equal(t, showAll(stmts), showAll(saved))
		}
	})
}
