package realdata

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// This file has the column forms of people.go. Each part of a text is chosen for all rows at once, and a text plan joins them.

// part is an entry of a list, or else a number, with literal text after it.
type part struct {
	// input is the argument that chooses. A part with no trait is that argument itself.
	input        int
	trait        trait
	entries      value.Dictionary
	least, count uint64
	// ofPartner leaves the part out for a company with one owner.
	ofPartner bool
	after     string
}

func (t trait) among(choices ...string) part {
	return part{trait: t, entries: value.NewDictionary(choices), count: uint64(len(choices))}
}

func (p part) then(literal string) part { p.after = literal; return p }

// belowAll is below for inputs that are hashed already.
func (t trait) belowAll(dst, hashed []uint64, n uint64) {
	simd.AddConst(dst, hashed, uint64(t))
	simd.XXH3(dst, dst)
	simd.NewDivisor(n).ModAll(dst, dst)
}

func (p *part) fill(out *value.Column, hashed []uint64) {
	words, spans := out.Words, p.entries.Spans
	if p.trait.belowAll(words, hashed, p.count); spans == nil {
		simd.AddConst(words, words, p.least)
		return
	}
	for i, choice := range words {
		words[i] = spans[choice]
	}
	out.Bytes = p.entries.Bytes
}

// joined gives the body a column form that writes the parts.
func joined(body fn.Body, parts []part) fn.Body {
	var pieces []textplan.Piece
	types := make([]value.Type, len(parts))
	for i, p := range parts {
		if types[i] = value.Str; p.entries.Spans == nil {
			types[i] = value.U64
		}
		pieces = append(pieces, textplan.Piece{Arg: i, Form: textplan.Display}, textplan.Piece{Literal: p.after})
	}
	newJoin := textplan.New(pieces, types).Body().NewColumns
	body.NewColumns = func() fn.Columns {
		j := &joiner{parts: parts, join: newJoin()}
		for _, t := range types {
			j.columns = append(j.columns, value.NewColumn(t, 0))
		}
		return j.fill
	}
	return body
}

type joiner struct {
	parts   []part
	columns []*value.Column
	join    fn.Columns
	hashed  [2][]uint64
	styles  []uint64
}

func (j *joiner) fill(out, in []*value.Column) error {
	rows := len(out[0].Words)
	sized := func(words []uint64) []uint64 { return slices.Grow(words[:0], simd.Padded(rows))[:rows] }
	for i, c := range in {
		j.hashed[i] = sized(j.hashed[i])
		simd.Hash(j.hashed[i], c.Words)
	}
	for i := range j.parts {
		p, c := &j.parts[i], j.columns[i]
		if c.Words = sized(c.Words); p.trait == 0 {
			copy(c.Words, in[p.input].Words)
			continue
		}
		if p.fill(c, j.hashed[p.input]); p.ofPartner {
			j.styles = sized(j.styles)
			companyStyle.belowAll(j.styles, j.hashed[p.input], 3)
			simd.Select(c.Words, j.styles, c.Words, j.styles) // A style of 0 is also the empty span.
		}
	}
	return j.join(out, j.columns)
}

func each(list []string, change func(string) string) []string {
	changed := make([]string, len(list))
	for i, entry := range list {
		changed[i] = change(entry)
	}
	return changed
}

func (t trait) amongLower(list []string) part { return t.among(each(list, strings.ToLower)...) }

func nameParts(d *directory) []part {
	return []part{firstName.among(d.firsts...).then(" "), lastName.among(d.lasts...)}
}

func mailboxParts(d *directory, after string) []part {
	return []part{firstName.amongLower(d.firsts), mailStyle.among(mailStyles...), lastName.amongLower(d.lasts).then(after)}
}

func emailParts(d *directory) []part {
	return append(mailboxParts(d, ""), mailDomain.among(exampleDomains...))
}

func uniqueEmailParts(d *directory) []part {
	return append(mailboxParts(d, ""), part{input: 1}, mailDomain.among(exampleDomains...))
}

func workEmailParts(d *directory) []part {
	domain := domainParts(d)
	for i := range domain {
		domain[i].input = 1
	}
	return append(mailboxParts(d, "@"), domain...)
}

func partnerPart(names []string, before string) part {
	p := partner.among(each(names, func(name string) string { return before + name })...)
	p.ofPartner = true
	return p
}

func companyParts(d *directory) []part {
	return []part{founder.among(d.lasts...), partnerPart(d.lasts, " & ").then(" "), companySuffix.among(companySuffixes...)}
}

func domainParts(d *directory) []part {
	lasts := each(d.lasts, strings.ToLower)
	return []part{founder.among(lasts...), partnerPart(lasts, "-").then("-"), companySuffix.amongLower(companySuffixes).then(".example")}
}

func streetParts(d *directory) []part {
	return []part{{trait: house, least: 1, count: 9999, after: " "}, streetName.among(d.lasts...).then(" "), streetKind.among(streetKinds...)}
}

func phoneParts(d *directory) []part {
	starts := each(d.places[regionCodeColumn], func(region string) string { return "+1-" + d.areaCodes[region] })
	return []part{place.among(starts...).then("-555-0"), {trait: phoneLine, least: 100, count: 100}}
}
