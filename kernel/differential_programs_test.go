package kernel_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

var (
	parameterSyntax = regexp.MustCompile(`(const )?(\w+): (\w+)(\.\.\.)?`)
	// setsSize matches the parameters that set the size of a value or a table.
	setsSize = regexp.MustCompile(`^(length|dim|width|precision|octaves|n|m|.*size|.*_len)$`)
	// ofWords matches the families that native code lowers.
	ofWords = regexp.MustCompile(`^(Integers|Floats|Comparison|Hashing|Conversions)`)
)

type parameter struct {
	name, typ          string
	constant, variadic bool
}

type callable struct {
	name       string
	parameters []parameter
}

// callables lists the deterministic functions by the type of their result, and under "" all of them.
func callables() (all, words map[string][]callable) {
	all, words = map[string][]callable{}, map[string][]callable{}
	for _, f := range link.Functions() {
		if f.Traits != 0 || touchesHost.MatchString(f.Name) {
			continue
		}
		head, result, _ := strings.Cut(f.Signature, " -> ")
		c := callable{name: f.Name}
		for _, m := range parameterSyntax.FindAllStringSubmatch(head, -1) {
			c.parameters = append(c.parameters, parameter{m[2], m[3], m[1] != "" || f.Family == "Standard modules" && m[2] != "input", m[4] != ""})
		}
		for _, key := range []string{"", result} {
			all[key] = append(all[key], c)
			if ofWords.MatchString(f.Family) {
				words[key] = append(words[key], c)
			}
		}
	}
	return all, words
}

// programmer writes a random program.
type programmer struct {
	*rand.Rand
	all, words map[string][]callable
	wires      map[string][]string // by type
	source     string
}

func anyOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func edgeWord(r *rand.Rand) uint64 {
	return anyOf(r, 0, 1, r.Uint64N(10), r.Uint64N(70), r.Uint64N(1000), r.Uint64(), r.Uint64()>>r.IntN(64),
		uint64(1)<<r.IntN(64), uint64(1)<<anyOf(r, 8, 30, 31, 32, 53, 63)+r.Uint64N(3)-1, math.MaxUint64-r.Uint64N(3),
		uint64(math.Pow10(r.IntN(19)))-r.Uint64N(2))
}

func edgeFloat(r *rand.Rand) float64 {
	return anyOf(r, 1.0, 1, -1) * anyOf(r, 0, 0.5, 1, r.Float64(), r.Float64(), float64(r.IntN(200))/2, r.Float64()*1000,
		float64(edgeWord(r)), math.Float64frombits(r.Uint64()>>1),
		anyOf(r, math.NaN(), math.Inf(1), math.MaxFloat64, 5e-324, 0.49999999999999994, 0x1p52+1, 0x1p63, 0x1p64))
}

func edgeText(r *rand.Rand) string {
	return anyOf(r, "", "a", "42", "-1.5", "a,b", `say "hi"`, "one\ntwo\t\\", " é日本 ", "<&%20>", "00ff", "[1,2,3,4]", "[0.5,-2]", "true")
}

// write makes the program, and lists the wires that can be written. It drops the statements that do not compile.
func (g *programmer) write() (writable []kernel.Wire) {
	g.source, g.wires = "input cycle: u64\ninput other: u64\n", map[string][]string{"u64": {"cycle", "cycle", "other"}}
	for i := range g.IntN(5) {
		name, typ := fmt.Sprint("e", i), anyOf(g.Rand, "u64", "u64", "u64", "f64", "f64", "str", "i64", "bool", "u8", "i32", "f32")
		statement := "extern " + name + ": " + typ
		if value := g.literal(typ); value != "" {
			statement = anyOf(g.Rand, statement, statement+" = "+value, statement+" = "+value, "shared "+name+" := "+value)
		}
		if w, ok := g.add(name, statement); ok {
			writable = append(writable, w)
		}
	}
	wordy := g.IntN(2) == 0
	for i := range 3 + g.IntN(20) {
		name := fmt.Sprint("w", i)
		g.add(name, g.binding(name, wordy))
	}
	return writable
}

func (g *programmer) add(name, statement string) (kernel.Wire, bool) {
	source := g.source + statement + "\n"
	p, err := kernel.Compile(source, kernel.WithEngine(kernel.Interpreter))
	if err == nil {
		_, err = p.NewState()
	}
	if err != nil {
		return kernel.Wire{}, false
	}
	w, ok := p.Wire(name)
	keyword, _, _ := strings.Cut(w.Type.String(), "(")
	g.source, g.wires[keyword] = source, append(g.wires[keyword], name)
	return w, ok
}

func (g *programmer) binding(name string, wordy bool) string {
	depth := 1 + g.IntN(3)
	switch n := g.IntN(14); {
	case wordy || n < 3:
		return anyOf(g.Rand, "", "", "", "", "", "", "", "", "", "", "const ", "volatile ") + name + " := " +
			g.expression(anyOf(g.Rand, "u64", "u64", "u64", "u64", "f64", "f64", "f64", "i64", "bool"), depth)
	case n > 9:
		return name + " := " + g.expression(anyOf(g.Rand, "timestamp", "date", "decimal", "decimal", "uuid", "vec_str"), depth)
	case n < 5:
		return name + " := " + g.expression(anyOf(g.Rand, "str", "str", "json", "bytes"), depth)
	case n == 5:
		return fmt.Sprintf(anyOf(g.Rand, `tile %s : json := {"a": ${%s}, "b": "x${%s}", "c": [@for i in 1..3 { ${%s} }]}`,
			`tile %s : csv := "${%s},${%s | 08},${%s | .2}"`, `tile %s := "${%s} ${%s | x} ${%s | <9}"`), name, g.wire(), g.wire(), g.wire())
	case n == 6:
		return fmt.Sprintf("(%s, %[1]s_b) := mixed_radix(%s, %d, 0)", name, g.expression("u64", depth), edgeWord(g.Rand))
	}
	return name + " := " + g.call(anyOf(g.Rand, g.all[""]...), depth)
}

// wire is any wire so far.
func (g *programmer) wire() string {
	var names []string
	for _, list := range g.wires {
		names = append(names, list...)
	}
	slices.Sort(names)
	return anyOf(g.Rand, names...)
}

func (g *programmer) literal(typ string) string {
	switch typ {
	case "u64":
		return strconv.FormatUint(edgeWord(g.Rand), 10)
	case "f64":
		if x := edgeFloat(g.Rand); !math.IsNaN(x) && !math.IsInf(x, 0) {
			return strconv.FormatFloat(x, 'e', 17, 64)
		}
		return "2.5"
	case "str":
		return strconv.Quote(edgeText(g.Rand))
	case "timestamp", "date":
		return `("` + anyOf(g.Rand, "0001-01-01", "1969-12-31T23:59:59.999999Z", "2024-02-28T12:00:00+05:30", "9999-12-30") + `" as ` + typ + ")"
	case "uuid":
		return "(hashed_uuid(other) as uuid)"
	case "decimal":
		return "(" + anyOf(g.Rand, "0 as decimal(1,0)", "-19.9 as decimal(12,2)", "0.000123 as decimal(6,6)", "999999999999999999 as decimal(18,0)") + ")"
	}
	return ""
}

func (g *programmer) expression(typ string, depth int) string {
	if typ == "any" {
		return anyOf(g.Rand, g.wire(), g.expression(anyOf(g.Rand, "u64", "f64", "str", "bool", "json"), depth-1))
	}
	if depth <= 0 || g.IntN(6) == 0 {
		if literal := g.literal(typ); literal != "" && (len(g.wires[typ]) == 0 || g.IntN(4) == 0) {
			return literal
		}
		if len(g.wires[typ]) > 0 {
			return anyOf(g.Rand, g.wires[typ]...)
		}
	}
	if forms := operatorForms(typ); len(forms) > 0 && (depth < -1 || g.IntN(5) < 3) {
		return "(" + operandSyntax.ReplaceAllStringFunc(anyOf(g.Rand, forms...), func(hole string) string {
			if hole == "$wire" {
				return g.wire()
			}
			return g.expression(hole[1:], depth-1)
		}) + ")"
	}
	choices := g.words[typ]
	if typ != "u64" && typ != "f64" || g.IntN(12) == 0 {
		choices = g.all[typ]
	}
	if len(choices) == 0 || depth < -4 {
		return g.wire()
	}
	return g.call(anyOf(g.Rand, choices...), depth)
}

var operandSyntax = regexp.MustCompile(`\$\w+`)

// operatorForms are the expressions of a type other than plain calls, with $type for an operand.
func operatorForms(typ string) []string {
	binary := func(left, operators, right string) (forms []string) {
		for operator := range strings.FieldsSeq(operators) {
			forms = append(forms, left+" "+operator+" "+right)
		}
		return forms
	}
	const comparisons = "< <= > >= == !="
	either := []string{"if $u64 { $" + typ + " } else { $" + typ + " }", "default_or($" + typ + ", $" + typ + ")",
		"if cycle % 5 > 1 { if cycle % 5 - 2 { $" + typ + " } else { $" + typ + " } } else { $" + typ + " }"}
	switch typ {
	case "u64":
		arithmetic := binary("$u64", "+ * / % << >> & ^ |", "$u64")
		guarded := []string{"$u64 - $u64", "$u64 - $u64 + $u64", "u64_sub($u64, $u64)", "if cycle % 3 { cycle % 3 - 1 } else { $u64 }"}
		return slices.Concat(either, either, arithmetic, arithmetic, guarded, binary("$u64", comparisons+" && ||", "$u64"),
			binary("$f64", comparisons+" &&", "$f64"), binary("$i64", "< >= ==", "$u64"),
			[]string{"!$u64", "hash($u64)", "hash($u64)", "hash($u64 + $u64)", "hash($u64 ^ $u64)", "$bool as u64", "$str == $str", "if($f64 < $f64, $u64, $u64)"})
	case "f64":
		return slices.Concat(either, binary("$f64", "+ - * / + - * / % **", "$f64"), binary("$u64", "+ * /", "$f64"),
			[]string{"-$f64", "-$u64", "$u64 as f64", "$i64 as f64", "$wire as f64", "unit_interval(hash($u64))", "abs_f64($f64)"})
	case "i64":
		return []string{"to_i64($u64 >> 1)", "i64_sub(to_i64($u64 % 100), to_i64($u64 >> 1))", "$i64 - $u64 % 100", "$i64 * ($u64 % 3)", "$u64 as i64"}
	case "bool":
		return []string{"$u64 as bool", "$f64 as bool"}
	case "str":
		return append(either, `"{$wire}-{$wire}"`, `"n{$wire},"`, "$str + $wire", "$wire as str", "$f64 as str")
	case "timestamp", "date":
		t := "$" + typ
		return slices.Concat(either, binary(t, "+ -", "$u64 % 100000"), binary(t, "+", "$i64"), []string{"$timestamp as " + typ, "$date as " + typ,
			"min(" + t + ", " + t + ")", t + " + (" + t + " - " + t + ")", "if " + t + " < $date { " + t + " } else { " + t + " + cycle % 9 }"})
	case "decimal":
		return slices.Concat(either, binary("$decimal", "+ - * %", "$decimal"), binary("$decimal", "+ * %", "($u64 % 1000)"), []string{"-$decimal",
			"$decimal * 1.07", "$i64 - $decimal", "$f64 as decimal(18,3)", "($u64 % 99999 / 1000.0) as decimal(5,2)", "$decimal as decimal(9,1)",
			"max($decimal, $decimal, 1)", "if cycle % 4 { $decimal } else { null }",
			"if $decimal >= $i64 { $decimal } else { 0 }", "($decimal / 3) as decimal(15,2)"})
	case "uuid":
		return append(either, "if cycle % 3 { $uuid } else { null }", "hashed_uuid($u64) as uuid", "hashed_uuid(cycle) as uuid", "max($uuid, $uuid)")
	case "vec_str":
		return []string{`'["a,b","{$u64}"]' as vec_str`, "$str as vec_str"}
	case "bytes", "json":
		return []string{"$u64 as " + typ}
	}
	return nil
}

func (g *programmer) call(c callable, depth int) string {
	var arguments []string
	for _, p := range c.parameters {
		count := 1
		if p.variadic {
			count = 1 + g.IntN(3)
		}
		for range count {
			arguments = append(arguments, g.argument(c.name, p, depth-1))
		}
	}
	return c.name + "(" + strings.Join(arguments, ", ") + ")"
}

func (g *programmer) argument(function string, p parameter, depth int) string {
	text := func(choices ...string) string { return strconv.Quote(anyOf(g.Rand, choices...)) }
	switch {
	case function == "json_object":
		return "json_with(" + text("a", "b", `"`) + ", " + g.expression("any", depth) + ")"
	case strings.HasPrefix(function, "str_to_vec"):
		return text("[1,2,3,4]", "[{cycle % 7},-3,0,{other % 100}]")
	case p.name == "image_size":
		return "200"
	case p.typ == "u64" && setsSize.MatchString(p.name):
		if p.constant {
			return strconv.Itoa(g.IntN(20))
		}
		return anyOf(g.Rand, "4", "4", g.expression("u64", depth)+" % 20")
	case p.name == "radix":
		return anyOf(g.Rand, "2", "8", "10", "16")
	case p.name == "charset":
		return text("a-z", "0-9A-F", `a,"é `)
	case p.name == "pattern":
		return text("A-Z;-;0-9", "[0-9]+", "a(.)", ".*")
	case p.name == "format":
		return text("{}", "n{:05}", "{:x},{}", "{:.2}", "{:>8}|{}")
	case p.name == "metric":
		return text("cosine", "l2", "dot")
	case strings.HasSuffix(p.name, "spec"):
		return text("1:70;2:18;30:7", "a:60,b:25,c:15", `x:1;":2`, "50 25 13", "1.0 2.5 9.0", "*/3")
	case !p.constant:
		return g.expression(p.typ, depth)
	case p.typ == "f64" && (g.IntN(4) > 0 || p.name == "exponent"):
		return anyOf(g.Rand, "0.0", "0.1", "0.5", "0.9", "1.0", "1.5", "10.0")
	case p.typ == "u64" && (p.name == "range" || p.name == "feedback"):
		return strconv.Itoa(g.IntN(100_000))
	}
	return g.literal(p.typ)
}
