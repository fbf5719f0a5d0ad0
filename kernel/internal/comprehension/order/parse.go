package order

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
)

const (
	lex          = "lex"
	reverseLex   = "reverse_lex"
	diagonal     = "diagonal"
	antidiagonal = "antidiagonal"
	extrema      = "extrema"
	shells       = "shells"
	halton       = "halton"
	sobol        = "sobol"
	lhs          = "lhs"
	shuffle      = "shuffle"
)

// Parse reads what follows "order": NAME, NAME/COUNT or NAME(KEY=VALUE, ..).
func Parse(text string) (Order, error) {
	name, inside, keyed := strings.Cut(strings.TrimSpace(text), "(")
	inside, closed := strings.CutSuffix(inside, ")")
	if keyed && !closed {
		return Order{}, errors.New("the order's options must end with ')'")
	}
	name, count, counted := strings.Cut(name, "/")
	o := Order{Strategy: strings.TrimSpace(name), Counted: counted}
	options := strings.Split(inside, ",")
	known := []string{lex, reverseLex, diagonal, antidiagonal, extrema, shells, halton, sobol, lhs, shuffle}
	what := "order"
	if o.Strategy == "space_filling" {
		o.Strategy, options = strings.TrimSpace(options[0]), options[1:]
		known, what = []string{halton, sobol, lhs}, "space_filling strategy"
	}
	if !slices.Contains(known, o.Strategy) {
		return Order{}, unknown(what, o.Strategy, known)
	}
	var err error
	if counted {
		if o.Count, err = o.number("count", count); err != nil {
			return Order{}, err
		}
	}
	for _, option := range options {
		if err = o.set(option); err != nil {
			return Order{}, err
		}
	}
	return o, nil
}

func unknown(what, name string, known []string) error {
	hint := diag.Suggest(name, known)
	if hint == "" {
		hint = "expected " + strings.Join(known, ", ")
	}
	return fmt.Errorf("unknown %s '%s'; %s", what, name, hint)
}

func (o *Order) set(option string) (err error) {
	if strings.TrimSpace(option) == "" {
		return nil
	}
	keys := []string{"count"}
	switch o.Strategy {
	case extrema:
		keys[0] = "strata"
	case shells:
		keys[0] = "depth"
	case shuffle, lhs:
		keys = append(keys, "seed")
	}
	key, text, _ := strings.Cut(option, "=")
	switch key = strings.TrimSpace(key); {
	case key == "seed" && len(keys) == 1:
		return fmt.Errorf("order %s takes no seed; only shuffle and lhs do", o.Strategy)
	case !slices.Contains(keys, key):
		return unknown(o.Strategy+" option", key, keys)
	case key == "seed" && !o.seeded:
		o.seeded = true
		o.seed, err = o.number(key, text)
	case key != "seed" && !o.Counted:
		o.Counted = true
		o.Count, err = o.number(key, text)
	default:
		return fmt.Errorf("order %s: the %s is given twice", o.Strategy, key)
	}
	return err
}

func (o Order) number(key, text string) (uint64, error) {
	text = strings.TrimSpace(text)
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("order %s: the %s must be a decimal integer from 0 to 2^64-1, not '%s'", o.Strategy, key, text)
	}
	return n, nil
}

// String is the order's normal form.
func (o Order) String() string {
	switch {
	case o.seeded && o.Counted:
		return fmt.Sprintf("%s(count=%d, seed=%d)", o.Strategy, o.Count, o.seed)
	case o.seeded:
		return fmt.Sprintf("%s(seed=%d)", o.Strategy, o.seed)
	case o.Counted:
		return fmt.Sprintf("%s/%d", o.Strategy, o.Count)
	}
	return o.Strategy
}

// Degenerate says why the order is pointless on so many axes, or gives "".
func (o Order) Degenerate(axes int) string {
	switch {
	case axes != 1:
		return ""
	case o.Strategy == lhs:
		return "order lhs on one axis is degenerate: it has nothing to balance; use shuffle"
	case o.Strategy == extrema || o.Strategy == shells || o.Strategy == diagonal || o.Strategy == antidiagonal:
		return "order " + o.Strategy + " on one axis is degenerate: it is meant for a product of clauses"
	}
	return ""
}

// ByShape says that the order selects by the shape of the space, and so ignores an inner order with no count.
func (o Order) ByShape() bool {
	return !slices.Contains([]string{"", lex, reverseLex, shuffle}, o.Strategy)
}

// Samples says that the order can pick points on a continuous axis.
func (o Order) Samples() bool {
	return o.Counted && slices.Contains([]string{halton, sobol, lhs, shuffle, extrema}, o.Strategy)
}
