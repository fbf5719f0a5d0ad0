package pgimport

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
)

var (
	opposite = map[string]string{"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
	mirrored = map[string]string{"=": "=", "<>": "<>", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
	// matchers gives the flags of each operator that matches a pattern.
	matchers = map[string]string{
		"~": "(?s)", "!~": "(?s)", "~*": "(?si)", "!~*": "(?si)", "~~": "(?s)", "!~~": "(?s)", "~~*": "(?si)", "!~~*": "(?si)",
	}
	lengthFunctions = strings.Fields("length char_length character_length octet_length cardinality array_length")
	trimFunctions   = strings.Fields("btrim ltrim rtrim trim")
	strictFunctions = slices.Concat(lengthFunctions, trimFunctions,
		strings.Fields("lower upper abs round jsonb_typeof json_typeof jsonb_array_length array_ndims date_trunc date_part isempty"))
)

func holds(op string, comparison int) bool {
	return comparison < 0 && strings.Contains(op, "<") || comparison == 0 && strings.Contains(op, "=") || comparison > 0 && strings.Contains(op, ">")
}

type narrower func(shape, continuation) bool

// view is a column as a condition sees it: through casts that keep its value, trimming, and a change of letter case.
type view struct {
	*column
	letterCase string
	trimmed    bool
}

func (t *table) view(e *sqlexpr.Expr) (v view) {
	switch {
	case e.Kind == sqlexpr.Column:
		v.column = t.byName[e.Text]
	case e.Kind == sqlexpr.Cast:
		v = t.view(e.Args[0])
		toText := strings.Contains(e.Text, "text") || strings.Contains(e.Text, "char")
		if v.column != nil && v.ordered() && (toText || v.class == timestamp && !strings.HasPrefix(e.Text, "timestamp") || v.scale > 0 && strings.Contains(e.Text, "int")) {
			return view{}
		}
	case e.Kind == sqlexpr.Call && len(e.Args) == 1:
		if v = t.view(e.Args[0]); v.column == nil || v.class != text {
			return view{}
		} else if e.Text == "lower" || e.Text == "upper" {
			v.letterCase = e.Text
		} else if v.trimmed = slices.Contains(trimFunctions, e.Text); !v.trimmed {
			return view{}
		}
	}
	return v
}

func (s *solver) edit(v view, edit func(*domain)) narrower {
	return func(sh shape, next continuation) bool {
		return s.change(v.column, sh, next, func(d *domain) {
			d.plain = d.plain || v.trimmed
			edit(d)
		})
	}
}

func settled(met bool) narrower {
	return func(sh shape, next continuation) bool { return met && next(sh) }
}

// understand gives the way to meet one of the usual conditions, or nil for any other.
func (s *solver) understand(g goal) narrower {
	if v := s.view(g.Expr); v.column != nil && v.class == boolean {
		return s.edit(v, func(d *domain) { d.list(strconv.FormatBool(g.want)) })
	}
	if g.Kind != sqlexpr.Operator {
		return nil
	}
	op, a, b := g.Text, g.Args[0], g.Args[1]
	if opposite[op] != "" {
		if !g.want {
			op = opposite[op]
		}
		if len(a.Columns()) == 0 {
			op, a, b = mirrored[op], b, a
		}
		return s.comparison(op, a, b, g.strict)
	}
	v, right := s.view(a), b.Bare()
	switch {
	case v.column == nil:
	case matchers[op] != "" && v.class == text:
		return s.match(v, op, right, g.want, a.Kind == sqlexpr.Column && v.Type.Name == "bpchar" && v.Type.Modifier > 0)
	case op == "?" && v.class == document && right.Kind == sqlexpr.Literal && g.want:
		return s.edit(v, func(d *domain) { d.members = with(d.members, right.Text) })
	case op == "<@" && v.class == array && right.Kind == sqlexpr.Array && g.want && len(right.Args) > 0:
		return s.edit(v, func(d *domain) {
			d.items = nil
			for _, item := range right.Args {
				d.items = append(d.items, item.Bare().Text)
			}
		})
	}
	return nil
}

func (s *solver) comparison(op string, a, b *sqlexpr.Expr, strict bool) narrower {
	v, w, literal := s.view(a), s.view(b), b.Bare()
	number, moves := constant(b)
	switch bare := a.Bare(); {
	case literal.Kind == sqlexpr.Null || bare.Kind == sqlexpr.Null:
		return settled(!strict)
	case bare.Kind == sqlexpr.Literal && literal.Kind == sqlexpr.Literal:
		if first := parseOrdered(bare.Text); first != nil && number != nil {
			return settled(holds(op, first.Cmp(number)))
		}
		return settled(holds(op, strings.Compare(bare.Text, literal.Text)))
	case v.column != nil && w.column != nil:
		return s.twoColumns(op, v, w)
	case v.column != nil && v.ordered() && number != nil:
		return s.edit(v, func(d *domain) { d.bound(v.kind, op, number, moves) })
	case v.column != nil && literal.Kind == sqlexpr.Literal && op == "=" && !v.ordered():
		if inCase(v.letterCase, literal.Text) != literal.Text {
			return settled(false)
		}
		return s.edit(v, func(d *domain) { d.list(literal.Text) })
	case v.column != nil && literal.Kind == sqlexpr.Literal && op == "<>" && !v.ordered():
		return s.edit(v, func(d *domain) {
			if literal.Text == "" {
				d.shortest = max(d.shortest, 1)
			} else {
				d.excluded = with(d.excluded, literal.Text)
			}
		})
	case bare.Kind != sqlexpr.Call || len(bare.Args) == 0 || s.view(bare.Args[0]).column == nil:
	case slices.Contains(lengthFunctions, bare.Text) && number != nil:
		return s.length(s.view(bare.Args[0]), op, number)
	case strings.HasSuffix(bare.Text, "_typeof") && op == "=" && literal.Kind == sqlexpr.Literal:
		v := s.view(bare.Args[0])
		return func(sh shape, next continuation) bool {
			was := sh.domains[v.index].jsonType
			return (was == "" || was == literal.Text) && s.edit(v, func(d *domain) { d.jsonType = literal.Text })(sh, next)
		}
	}
	return nil
}

// bound compares the column with a number. One that moves with the clock gets a margin, so that the file keeps loading.
func (d *domain) bound(k kind, op string, number *big.Rat, moves bool) {
	if moves {
		margin := big.NewRat(-2*day, 1)
		if op[0] == '>' {
			margin = big.NewRat(year, 1)
		}
		number = margin.Add(margin, number)
	}
	floor, ceiling := k.ticks(number)
	if k.class == float && floor != 0 { // A float may round to the wrong side of the bound.
		op = map[string]string{"<=": "<", ">=": ">", "<": "<", ">": ">", "=": "=", "<>": "<>"}[op]
	}
	switch op {
	case "<":
		d.high = min(d.high, ceiling-1)
	case "<=":
		d.high = min(d.high, floor)
	case ">":
		d.low = max(d.low, floor+1)
	case ">=":
		d.low = max(d.low, ceiling)
	case "<>":
		d.excludeTicks(floor)
	default:
		if d.list(strconv.FormatInt(floor, 10)); floor != ceiling {
			d.list()
		}
	}
}

func (s *solver) length(v view, op string, number *big.Rat) narrower {
	if v.class != text && v.class != binary && v.class != array {
		return nil
	}
	return s.edit(v, func(d *domain) {
		lengths := domain{low: d.shortest, high: d.longest}
		if op == "=" {
			lengths.bound(kind{class: integer}, ">=", number, false)
			lengths.bound(kind{class: integer}, "<=", number, false)
		} else {
			lengths.bound(kind{class: integer}, op, number, false)
		}
		d.shortest, d.longest = lengths.low, lengths.high
	})
}

// match meets a pattern. If the column is padded, the pattern would see the spaces, so the text must fill it.
func (s *solver) match(v view, op string, pattern *sqlexpr.Expr, want, padded bool) narrower {
	if pattern.Kind == sqlexpr.Call && pattern.Text == "similar_to_escape" && len(pattern.Args) == 1 {
		pattern = sqlexpr.Value("^(?:" + strings.NewReplacer("%", ".*", "_", ".", ".", `\.`).Replace(pattern.Args[0].Bare().Text) + ")$")
	}
	source := pattern.Text
	if strings.Contains(op, "~~") {
		source = "^" + strings.NewReplacer(`\\%`, "%", `\\_`, "_", "%", ".*", "_", ".").Replace(regexp.QuoteMeta(source)) + "$"
	}
	compiled, err := regexp.Compile(matchers[op] + strings.ReplaceAll(source, `\Z`, `\z`))
	if err != nil || pattern.Kind != sqlexpr.Literal {
		return nil
	}
	return s.edit(v, func(d *domain) {
		if v.letterCase != "" {
			d.letterCase = v.letterCase
		}
		if padded {
			d.shortest = max(d.shortest, v.whole.longest)
		}
		if want == (op[0] != '!') {
			d.patterns = with(d.patterns, compiled)
		} else {
			d.antipatterns = with(d.antipatterns, compiled)
		}
	})
}

func (s *solver) twoColumns(op string, v, w view) narrower {
	a, b := v.column, w.column
	if op[0] == '>' {
		op, a, b = mirrored[op], b, a
	}
	switch {
	case a == b && op == "=":
		return s.edit(v, func(d *domain) { d.letterCase, d.plain = d.letterCase+v.letterCase+w.letterCase, d.plain || w.trimmed })
	case a == b:
		return nil
	case op == "=" && (a.foreign || b.foreign || a.Type.SQL != b.Type.SQL):
		return nil
	case a.foreign || b.foreign, a.ordered() && b.ordered(), op == "=":
		return func(sh shape, next continuation) bool {
			if op == "<>" && sh.precedes(b, a) {
				a, b = b, a
			}
			if sh.precedes(b, a) {
				return false
			}
			sh.orders = with(sh.orders, order{a, b, op})
			return next(sh)
		}
	case op == "<>" && a.whole.listed && b.whole.listed:
		return func(sh shape, next continuation) bool {
			return slices.ContainsFunc(sh.domains[a.index].values, func(value string) bool {
				return s.change(a, sh, func(sh shape) bool {
					return s.change(b, sh, next, func(d *domain) { d.excluded = with(d.excluded, value) })
				}, func(d *domain) { d.list(value) })
			})
		}
	}
	return nil
}

func (sh *shape) precedes(a, b *column) bool {
	return a == b || slices.ContainsFunc(sh.orders, func(o order) bool { return o.first == a && sh.precedes(o.second, b) })
}
