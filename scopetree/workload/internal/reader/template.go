package reader

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// maxHole is the longest text between braces that is looked at as an expression.
const maxHole = 4096

// braceEscape is how a message says to write a brace that starts no hole.
const braceEscape = `{{"{"}}`

// escapes stand for a brace that starts no hole, and a bracket that starts no capture.
var escapes = regexp.MustCompile(`^\{\{\s*(?:"([{}\[\]])"|'([{}\[\]])')\s*\}\}`)

// anyTypeHole is {name:*}, in which the star turns off a check of the type that only nmbrs makes.
var anyTypeHole = regexp.MustCompile(`^\{([A-Za-z_]\w*):\*\}`)

// template splits a text at its holes, which it adds to holes. IsHole judges the braces at text[from:to], which hold expr.
func (r *reader) template(t plan.Text, holes *[]plan.Text, isHole func(t plan.Text, from, to int, expr string) bool) plan.Template {
	template := plan.Template{}
	text, from, place := t.Value, 0, t.Offset
	take := func(at, size int, s plan.Segment) {
		if from < at {
			template = append(template, plan.Segment{Literal: text[from:at], Hole: -1})
		}
		template, from = append(template, s), at+size
	}
	for i := 0; i < len(text); i = max(i+1, from) {
		if text[i] != '{' {
			continue
		}
		rest := text[i:min(len(text), i+maxHole)]
		if m := escapes.FindStringSubmatch(rest); m != nil {
			take(i, len(m[0]), plan.Segment{Literal: m[1] + m[2], Hole: -1, Escaped: true})
			continue
		}
		expr, size := holeAt(rest)
		expr, raw := strings.CutSuffix(strings.TrimSpace(expr), "!")
		if expr = strings.TrimSpace(expr); expr == "" {
			continue
		}
		if !isHole(t, i, i+size, expr) {
			if strings.HasPrefix(rest, "{{") { // The inner pair is text too.
				i++
			}
			continue
		}
		if r.fromEnvironment[expr] && strings.HasSuffix(text[:i], "$") {
			r.warnAt(t.Offset, "the '$' before {%s} is sent as it is; a param needs only the braces", expr)
		}
		hole := plan.Text{Value: expr, Offset: place}
		// Indentation and escapes move a hole from where its index would put it.
		if place != nowhere {
			window := r.source[place:min(len(r.source), place+2*(i+size-from)+maxHole)]
			if at := strings.Index(window, text[i:i+size]); at >= 0 {
				hole.Offset = place + at + strings.Index(text[i:i+size], expr)
				place += at + size
			}
		}
		take(i, size, plan.Segment{Hole: len(*holes), Raw: raw})
		*holes = append(*holes, hole)
	}
	if from < len(text) || len(template) == 0 {
		template = append(template, plan.Segment{Literal: text[from:], Hole: -1})
	}
	return template
}

// anyBraces is for a number or a time, where braces cannot be meant as text.
func anyBraces(plan.Text, int, int, string) bool { return true }

// namesWire is for text that is sent, where braces that name no wire are a part of it. It fails on a near miss of a
// wire's name, so that a typing error is not sent.
func (r *reader) namesWire(t plan.Text, from, to int, expr string) bool {
	before, written, after := t.Value[:from], t.Value[from:to], t.Value[to:]
	double, o := strings.HasPrefix(written, "{{"), outline.OfExpression(expr)
	inQuotes := strings.HasSuffix(before, "'") && strings.HasPrefix(after, "'")
	switch {
	case strings.HasPrefix(written, "{:=") || o.Parsed && slices.ContainsFunc(o.Reads, r.isWire) && !propertyStart(before):
		return true
	case propertyStart(before):
		return false
	case !o.Parsed: // It is a mistyped expression if it has a wire and an operator, and nothing that only data has.
		return double && outline.HoleEnd("{"+expr+"}", false) > 0 && strings.ContainsAny(expr, "+-*/%(<>=") &&
			slices.ContainsFunc(o.Reads, r.isWire)
	case len(o.Reads) == 0: // {3} is a regular expression's, and '{{3}}' an array.
		return double && (!inQuotes || !o.Literal) || !o.Literal && strings.HasSuffix(expr, ")")
	}
	at := t.Offset
	if at != nowhere {
		at += max(strings.Index(r.source[at:min(len(r.source), at+2*to+maxHole)], written), 0)
	}
	for _, name := range o.Reads {
		help := r.nearWire(name)
		if help == "" && variableName.MatchString(name) && secret.IsName(name) && !inQuotes {
			help = fmt.Sprintf("; to read the environment, put '%s: env:%s' under 'params' and write {%[1]s}, with no '$'.", strings.ToLower(name), name)
		}
		if help != "" {
			r.failUnlessHosted(at, "%w: '%s'%s To send the braces as text, write %s%s", kernel.ErrUnknownWire, name, help,
				strings.Repeat(braceEscape, len(written)-len(strings.TrimLeft(written, "{"))), strings.TrimLeft(written, "{"))
		}
	}
	// A cast shows an SQL array, and a space a GraphQL selection.
	if array, padded := inQuotes && strings.HasPrefix(after, "'::"), written[1] <= ' '; !array && !padded {
		r.warnAt(at, "%s names no wire, so it is sent as text; if that is meant, write its '{' as %s", written, braceEscape)
	}
	return false
}

// propertyStart spots the \p of \p{L}, which is a class of characters in a regular expression.
func propertyStart(before string) bool {
	return strings.HasSuffix(before, `\p`) || strings.HasSuffix(before, `\P`)
}

// joinLiterals makes one segment of each run of text, which escapes have cut up.
func joinLiterals(fields []plan.Field) {
	for i, f := range fields {
		joinLiterals(f.Fields)
		var whole plan.Template
		for rest := f.Template; len(rest) > 0; {
			var text strings.Builder
			for ; len(rest) > 0 && rest[0].Hole < 0; rest = rest[1:] {
				text.WriteString(rest[0].Literal)
			}
			if text.Len() > 0 || len(whole)+len(rest) == 0 {
				whole = append(whole, plan.Segment{Literal: text.String(), Hole: -1})
			}
			if len(rest) > 0 {
				whole, rest = append(whole, rest[0]), rest[1:]
			}
		}
		fields[i].Template = whole
	}
}

// holeAt reads the hole that the text starts with. Its size is 0 if the brace is literal, as in JSON, {} and {1,2}.
func holeAt(text string) (expr string, size int) {
	if strings.HasPrefix(text, "{{") {
		if strings.HasPrefix(text, "{{{") || isObject(text[1:]) {
			return "", 0
		}
		if end := outline.HoleEnd(text[1:], true); end > 0 && strings.HasPrefix(text[end+1:], "}}") {
			return text[2 : end+1], end + 3
		}
		return "", 0
	}
	if m := anyTypeHole.FindStringSubmatch(text); m != nil {
		return m[1], len(m[0])
	}
	if strings.HasPrefix(text, "{:=") {
		if end := outline.HoleEnd(text, true); end > 0 {
			return strings.TrimSuffix(text[3:end], ":="), end + 1
		}
		return "", 0
	}
	if rest := strings.TrimSpace(text[1:]); rest == "" || strings.ContainsAny(rest[:1], `"'}\`) {
		return "", 0
	}
	if end := outline.HoleEnd(text, false); end > 0 {
		return text[1:end], end + 1
	}
	return "", 0
}

var objectStart = regexp.MustCompile(`^\{\s*(\}|"[^"]*"\s*:|'[^']*'\s*:|\d+\s*,)`)

func isObject(text string) bool { return objectStart.MatchString(text) }
