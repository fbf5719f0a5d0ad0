package workload

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/stanza"
)

// paramKind says how a param's text is read. The default decides it, so an override cannot change it.
type paramKind uint8

const (
	// undeclaredKind is a number only if that is written the same way again.
	undeclaredKind paramKind = iota
	textKind
	numberKind
	boolKind
)

var leadingZero = regexp.MustCompile(`^-?0\d`)

func hasSuffix(numeral string) bool {
	return strings.TrimRightFunc(numeral, unicode.IsLetter) != numeral
}

// losesDigits spots a numeral that no number can stand for: a postcode, or one that is too long for a float.
func losesDigits(text string) bool {
	_, ok := stanza.ParseNumber(text)
	return ok && leadingZero.MatchString(text) || isLong(text)
}

// isLong spots a numeral with more digits than an integer or a float holds.
func isLong(text string) bool {
	number, _ := stanza.ParseNumber(text)
	f, isFloat := number.(float64)
	if !isFloat || hasSuffix(text) {
		return false
	}
	written, _ := new(big.Rat).SetString(text) // Both are numerals.
	kept, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64))
	return written.Cmp(kept) != 0 || !strings.ContainsAny(text, ".eE")
}

// losesSpelling also spots a version, such as 1.10.
func losesSpelling(text string) bool {
	_, ok := stanza.ParseNumber(text)
	_, fraction, _ := strings.Cut(text, ".")
	return losesDigits(text) || ok && len(fraction) > 1 && strings.HasSuffix(fraction, "0")
}

// valueOf gives a number where the kind and the text allow it, and otherwise the text.
func valueOf(text string, kind paramKind) any {
	if number, ok := stanza.ParseNumber(text); ok && (kind == numberKind && !losesDigits(text) || kind == undeclaredKind && !losesSpelling(text)) {
		return number
	}
	return text
}

// numeralType gives the type that holds the numbers that the texts spell, or "" if one spells none.
func numeralType(texts []string) string {
	kind := "u64"
	for _, text := range texts {
		switch number, _ := stanza.ParseNumber(text); number.(type) {
		case nil:
			return ""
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

func (l *loader) kindOf(name string, n *yaml.Node) paramKind {
	if is(n, yaml.SequenceNode) && slices.ContainsFunc(n.Content, isQuoted) {
		for _, item := range n.Content {
			l.lists[name] = append(l.lists[name], item.Value)
		}
	}
	_, isNumeral := stanza.ParseNumber(n.Value)
	switch {
	case isNull(n):
		return undeclaredKind
	case n.ShortTag() == "!!bool":
		return boolKind
	case isNumeral && !isQuoted(n) && !losesDigits(n.Value):
		return numberKind
	}
	return textKind
}

// typed gives the text and the value of a param.
func (l *loader) typed(name string, t Text) (Text, any) {
	t, fromEnv := l.fromEnv(t)
	kind := l.kinds[name]
	switch extern, isExtern := l.externs[name]; {
	case numericType.MatchString(extern) && extern != "dyn":
		if number, ok := stanza.ParseNumber(t.Value); ok {
			return t, number
		}
	case kind == boolKind:
		i := slices.Index([]string{"false", "true", "no", "yes", "off", "on"}, strings.ToLower(t.Value))
		if i < 0 {
			l.failAt(t.Offset, "the param '%s' is a bool: give true, false, yes, no, on or off", name)
		}
		return Text{strconv.FormatBool(i%2 == 1), t.Offset}, i%2 == 1
	case fromEnv, l.timed[name] && hasSuffix(t.Value), isExtern && extern != "dyn" && l.declared[name] == nil:
		kind = textKind
	case IsSecretName(name) && !strings.HasSuffix(strings.ToLower(name), "key") && !isWeakSecret(name, t.Value):
		kind = textKind
	}
	return t, valueOf(t.Value, kind)
}

// setParam gives the outermost scope a const. Text that spells a number also serves as one.
func (l *loader) setParam(wire string, value any) {
	l.w.params[wire] = value
	text, _ := value.(string)
	if kind := numeralType([]string{text}); kind != "" {
		l.w.numerals[wire] = kind
	} else {
		delete(l.w.numerals, wire)
	}
}
