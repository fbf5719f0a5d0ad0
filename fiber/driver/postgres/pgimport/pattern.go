package pgimport

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// setsOf gives, for each character of a text that matches the pattern, the set to take it from: a range such as a-z, or one
// character. Repeats grow until the text has a good length. It gives nil if no length suits the domain.
func setsOf(pattern *regexp.Regexp, d *domain) []string {
	tree, err := syntax.Parse(pattern.String(), syntax.Perl)
	if err != nil {
		return nil
	}
	shortest := int64(len(expand(tree, new(int64(0)))))
	for _, length := range []int64{min(max(d.shortest, shortest+7), d.longest), d.shortest} {
		sets := expand(tree, new(min(length-shortest, 10_000)))
		if !strings.HasSuffix(pattern.String(), "$") { // Anything may follow.
			sets = append(sets, slices.Repeat([]string{"a-z"}, int(max(0, min(length, 10_000)-int64(len(sets)))))...)
		}
		if n := int64(len(sets)); n >= d.shortest && n <= d.longest {
			return sets
		}
	}
	return nil
}

// expand spends spare characters on the first repeats that can take them.
func expand(e *syntax.Regexp, spare *int64) (sets []string) {
	least, most := e.Min, e.Max
	switch e.Op {
	case syntax.OpLiteral:
		for _, r := range e.Rune {
			if e.Flags&syntax.FoldCase != 0 {
				r = unicode.ToLower(r)
			}
			sets = append(sets, string(r))
		}
		return sets
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return []string{"a-z"}
	case syntax.OpCharClass:
		return []string{bestRange(e.Rune)}
	case syntax.OpAlternate, syntax.OpCapture:
		for _, sub := range e.Sub {
			if sets = expand(sub, spare); len(sets) > 0 {
				break
			}
		}
		return sets
	case syntax.OpConcat:
		for _, sub := range e.Sub {
			sets = append(sets, expand(sub, spare)...)
		}
		return sets
	case syntax.OpStar:
		least, most = 0, -1
	case syntax.OpQuest:
		least, most = 0, 1
	case syntax.OpPlus:
		least, most = 1, -1
	case syntax.OpRepeat:
	default:
		return nil
	}
	for range least {
		sets = append(sets, expand(e.Sub[0], spare)...)
	}
	once := expand(e.Sub[0], new(int64(0)))
	for n := least; n != most && len(once) > 0 && int64(len(once)) <= *spare; n++ {
		sets, *spare = append(sets, once...), *spare-int64(len(once))
	}
	return sets
}

// bestRange picks letters or digits from a class, in one letter case, so that texts that differ do so in any case.
func bestRange(ranges []rune) string {
	best, width := " ", rune(-1)
	for _, wanted := range []string{"az", "AZ", "09", "!/", ":@", "[`", "{~"} {
		for pair := range slices.Chunk(ranges, 2) {
			low, high := max(pair[0], rune(wanted[0])), min(pair[1], rune(wanted[1]))
			if !unicode.IsLetter(low) && !unicode.IsDigit(low) {
				high = min(high, low)
			}
			if high-low > width {
				if best, width = string(low), high-low; width > 0 {
					best += "-" + string(high)
				}
			}
		}
	}
	return best
}

// spellings gives the generator of the texts that take one character from each set, unless there are no sets.
func (c *column) spellings(sets []string) []generator {
	if sets == nil {
		return nil
	}
	size := int64(1)
	for _, set := range sets {
		if ends := []rune(set); len(ends) == 3 {
			size = min(size*int64(ends[2]-ends[0]+1), plenty)
		}
	}
	at := func(position string) string {
		return fmt.Sprintf("combinations(%s, %s)", position, quote(strings.Join(sets, ";")))
	}
	g := generator{drawn: at(draw(c.wire)), size: size, at: at}
	if len(slices.Compact(slices.Clone(sets))) == 1 {
		g.drawn = fmt.Sprintf("char_buf(%s, %s, %d)", draw(c.wire), quote(sets[0]), len(sets))
	}
	return []generator{g}
}
