package reader

import (
	"errors"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/numeral"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// paramKind says how a param's text is read. The default decides it, so an override cannot change it.
type paramKind uint8

const (
	// undeclaredKind is a number only if that is written the same way again.
	undeclaredKind paramKind = iota
	textKind
	numberKind
	// wholeKind is a number that starts as an integer, so that 1e6 is one too.
	wholeKind
	boolKind
	// switchKind is text that starts as a word such as "no", which may mean false or Norway.
	switchKind
)

func (k paramKind) isNumeric() bool { return k == numberKind || k == wholeKind }

var (
	leadingZero = regexp.MustCompile(`^-?0\d`)
	thousands   = regexp.MustCompile(`^-?[1-9]\d{0,2}(_\d{3})+(\.\d+)?$`)
	numericType = regexp.MustCompile(`^[uif]\d+$`)
)

// switchWord is a param such as "off". It is sent as it is written, and stands for a bool in a condition.
type switchWord string

func isSwitchWord(text string) bool {
	_, ok := numeral.ParseSwitch(text)
	return ok
}

func hasSuffix(text string) bool { return strings.TrimRightFunc(text, unicode.IsLetter) != text }

// numberIn gives the number that a value is taken for, or nil. The suffix p is left out, since 1080p is seldom a count.
func numberIn(text string) any {
	if strings.HasSuffix(strings.ToLower(text), "p") {
		return nil
	}
	number, _ := numeral.Parse(text)
	return number
}

func isAmbiguous(text string) bool {
	_, err := numeral.Parse(text)
	return errors.Is(err, numeral.ErrAmbiguous)
}

// losesDigits spots a numeral that no number can stand for: a postcode, or one that is too long for a float.
func losesDigits(text string) bool {
	return numberIn(text) != nil && leadingZero.MatchString(text) || isLong(text)
}

// isLong spots a numeral with more digits than an integer or a float holds.
func isLong(text string) bool {
	f, isFloat := numberIn(text).(float64)
	if !isFloat || hasSuffix(text) {
		return false
	}
	written, _ := new(big.Rat).SetString(text) // Both are numerals.
	kept, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64))
	return written.Cmp(kept) != 0 || !strings.ContainsAny(text, ".eE")
}

// losesSpelling also spots a version, such as 1.10.
func losesSpelling(text string) bool {
	_, fraction, _ := strings.Cut(text, ".")
	return losesDigits(text) || numberIn(text) != nil && len(fraction) > 1 && strings.HasSuffix(fraction, "0")
}

// ungrouped takes the separators out of a numeral such as 1_000, and leaves a name such as 2024_01 as it is.
func ungrouped(text string) string {
	if thousands.MatchString(text) {
		return strings.ReplaceAll(text, "_", "")
	}
	return text
}

// valueOf gives a number where the kind and the text allow it, and otherwise the text.
func valueOf(text string, kind paramKind) any {
	if kind.isNumeric() {
		text = ungrouped(text)
		if strings.Contains(text, "_") || kind == wholeKind && strings.ContainsAny(text, "eE") {
			if count, err := numeral.ParseCount(text); err == nil && !leadingZero.MatchString(text) {
				return count
			}
		}
	}
	if number := numberIn(text); number != nil && (kind.isNumeric() && !losesDigits(text) || kind == undeclaredKind && !losesSpelling(text)) {
		return number
	}
	return text
}

// numeralType gives the type that holds the numbers that the texts spell, or "" if one spells none.
func numeralType(texts []string) string {
	kind := "u64"
	for _, text := range texts {
		switch numberIn(text).(type) {
		case nil:
			if !isAmbiguous(text) { // 10m counts, so that arithmetic refuses it and does not join it as text.
				return ""
			}
		case float64:
			kind = "f64"
		case int64:
			kind = strings.Replace(kind, "u", "i", 1)
		}
	}
	if slices.ContainsFunc(texts, isLong) {
		return "dyn"
	}
	return kind
}

func (r *reader) kindOf(name string, n *yaml.Node) paramKind {
	if is(n, yaml.SequenceNode) && slices.ContainsFunc(n.Content, isQuoted) {
		for _, item := range n.Content {
			r.lists[name] = append(r.lists[name], item.Value)
		}
	}
	text := ungrouped(n.Value)
	number := numberIn(text)
	isNumeral := number != nil || isAmbiguous(text)
	switch {
	case isNull(n):
		return undeclaredKind
	case n.ShortTag() == "!!bool":
		return boolKind
	case isNumeral && !isQuoted(n) && !losesDigits(text):
		if _, isFloat := number.(float64); isFloat {
			return numberKind
		}
		return wholeKind
	case isSwitchWord(n.Value) && !isQuoted(n):
		return switchKind
	}
	return textKind
}

// typed gives the text and the value of a param.
func (r *reader) typed(name string, t plan.Text) (plan.Text, any) {
	t, fromEnv := r.fromEnv(t)
	return r.typedText(name, t, fromEnv)
}

func (r *reader) typedText(name string, t plan.Text, fromEnv bool) (plan.Text, any) {
	kind := r.kinds[name]
	switch extern, isExtern := r.externs[name]; {
	case numericType.MatchString(extern):
		if number, err := numeral.Parse(t.Value); err == nil {
			return t, number
		}
	case kind == boolKind:
		on, ok := numeral.ParseSwitch(t.Value)
		if !ok {
			r.failAt(t.Offset, "the param '%s' is a bool: give true, false, yes, no, on or off", name)
		}
		return plan.Text{Value: strconv.FormatBool(on), Offset: t.Offset}, on
	case isSwitchWord(t.Value) && (kind != textKind || fromEnv):
		return t, switchWord(t.Value)
	case fromEnv, r.timed[name] && hasSuffix(t.Value), (isExtern && extern != "dyn" || r.shared[name]) && r.declared[name] == nil:
		kind = textKind
	case secret.Is(name, t.Value) && !strings.HasSuffix(strings.ToLower(name), "key"):
		kind = textKind
	}
	if kind.isNumeric() && isAmbiguous(t.Value) {
		r.ambiguous[name] = t
	}
	return t, valueOf(t.Value, kind)
}

// constOf names a plain value. Text that spells a number or a switch also serves as one.
func constOf(name string, offset int, value any) plan.Const {
	c := plan.Const{Name: name, Expr: plan.Text{Offset: offset}, Value: value}
	switch value := value.(type) {
	case switchWord:
		c.Value, c.Numeral = string(value), "bool"
	case string:
		c.Numeral = numeralType([]string{value})
	}
	return c
}

// setParam gives the outermost scope a const.
func (r *reader) setParam(name string, value any) {
	c := constOf(name, nowhere, value)
	if r.plan.Params[name], r.plan.Numerals[name] = c.Value, c.Numeral; c.Numeral == "" {
		delete(r.plan.Numerals, name)
	}
}

// checkAmbiguousParams refuses a param such as 10m that Polydat reads, since nothing there tells minutes from millions.
func (r *reader) checkAmbiguousParams() {
	for _, name := range sortedKeys(r.ambiguous) {
		t := r.ambiguous[name]
		_, err := numeral.Parse(t.Value)
		if slices.ContainsFunc(r.plan.Root.All(), func(n *plan.Node) bool { return r.mentioned(n, name) }) {
			r.failAt(t.Offset, "the param '%s' is %s: %w, or put its default in quotes for a time or a text", name, t.Value, err)
		}
	}
}
