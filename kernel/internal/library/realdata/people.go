package realdata

import (
	"strconv"
	"strings"
	"sync"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// People declares the functions whose results agree when they are given one input.
func People() fn.Family {
	const sig = "(input: u64) -> str"
	return fn.Family{Name: "People and addresses", Decls: fn.Added([]fn.Decl{
		{
			Name: "person_name", Sig: sig, Build: written((*directory).appendName, nameParts),
			Doc: "Gives a first and a last name; the person_ functions describe the same person when given the same input.",
		},
		{
			Name: "person_first_name", Sig: sig, Doc: "Gives that person's first name.",
			Build: func(*fn.Call) (fn.Body, error) { return picked(loaded().firsts, firstName), nil },
		},
		{
			Name: "person_last_name", Sig: sig, Doc: "Gives that person's last name.",
			Build: func(*fn.Call) (fn.Body, error) { return picked(loaded().lasts, lastName), nil },
		},
		{
			Name: "person_email", Sig: sig, Build: written((*directory).appendEmail, emailParts),
			Doc: "Gives an address made of that person's name at example.com, .net or .org; namesakes may share one.",
		},
		{
			Name: "person_unique_email", Sig: "(input: u64, id: u64) -> str", Build: writtenOfTwo((*directory).appendUniqueEmail, uniqueEmailParts),
			Doc: "Is person_email with id after the name, so that rows with different ids, such as cycle, never share one.",
		},
		{
			Name: "person_work_email", Sig: "(input: u64, company: u64) -> str", Build: writtenOfTwo((*directory).appendWorkEmail, workEmailParts),
			Doc: "Gives that person's address at the company_domain of company.",
		},
		{
			Name: "company_name", Sig: sig, Build: written((*directory).appendCompany, companyParts),
			Doc: "Makes up a company's name from one or two last names and a suffix.",
		},
		{
			Name: "company_domain", Sig: sig, Build: written((*directory).appendDomain, domainParts),
			Doc: "Gives that company's name as a domain under .example.",
		},
		{
			Name: "address_street", Sig: sig, Build: written((*directory).appendStreet, streetParts),
			Doc: "Makes up a house number and a street.",
		},
		{
			Name: "address_postcode", Sig: sig, Build: placePart(postcodeColumn),
			Doc: "Picks one of about 5000 US ZIP codes from GeoNames (geonames.org, CC BY 4.0), each with the same chance.",
		},
		{
			Name: "address_city", Sig: sig, Build: placePart(cityColumn),
			Doc: "Gives the city of the ZIP code that address_postcode gives for the same input.",
		},
		{
			Name: "address_region", Sig: sig, Build: placePart(regionColumn),
			Doc: "Gives the name of that city's state.",
		},
		{
			Name: "address_region_code", Sig: sig, Build: placePart(regionCodeColumn),
			Doc: "Gives the two letters of that state.",
		},
		{
			Name: "phone_number", Sig: sig, Build: written((*directory).appendPhone, phoneParts),
			Doc: "Gives a number from 555-0100 to 555-0199, which are kept for fiction, under a model-labelled area code of that state.",
		},
	})}
}

// trait keeps apart the choices that are made from one input.
type trait uint64

const (
	firstName trait = iota + 1
	lastName
	mailStyle
	mailDomain
	founder
	partner
	companyStyle
	companySuffix
	house
	streetName
	streetKind
	place
	phoneLine
)

func (t trait) below(input uint64, n int) int {
	return int(simd.XXH3Word(simd.HashWord(input)+uint64(t)) % uint64(n))
}

func (t trait) of(input uint64, choices ...string) string {
	return choices[t.below(input, len(choices))]
}

var (
	mailStyles      = []string{".", ".", "_", ""}
	exampleDomains  = []string{"@example.com", "@example.net", "@example.org"}
	companySuffixes = []string{"Inc", "LLC", "Group", "Partners", "Holdings", "Industries"}
	streetKinds     = []string{"Street", "Avenue", "Road", "Drive", "Lane", "Court"}
)

// The columns of the list of places.
const (
	postcodeColumn = iota
	cityColumn
	regionCodeColumn
	regionColumn
	placeColumns
)

// directory holds the lists. The names in them have only ASCII letters.
type directory struct {
	firsts, lasts []string
	places        [placeColumns][]string
	areaCodes     map[string]string
}

var loaded = sync.OnceValue(func() *directory {
	d := &directory{
		firsts: append(entries("female_names"), entries("male_names")...), lasts: entries("last_names"),
		areaCodes: map[string]string{},
	}
	for _, line := range entries("places") {
		for i, cell := range strings.Split(line, "\t") {
			d.places[i] = append(d.places[i], cell)
		}
	}
	for _, line := range entries("area_codes") {
		region, code, _ := strings.Cut(line, "\t")
		d.areaCodes[region] = code
	}
	return d
})

func picked(choices []string, t trait) fn.Body {
	p := t.among(choices...)
	return fn.Pick(choices, func(x uint64) int { return t.below(x, len(choices)) }).Tuned(func(out *value.Column, in []*value.Column) error {
		simd.Hash(out.Words, in[0].Words)
		p.fill(out, out.Words)
		return nil
	})
}

func placePart(column int) func(*fn.Call) (fn.Body, error) {
	return func(*fn.Call) (fn.Body, error) { return picked(loaded().places[column], place), nil }
}

func written(write func(*directory, []byte, uint64) []byte, parts func(*directory) []part) func(*fn.Call) (fn.Body, error) {
	return func(*fn.Call) (fn.Body, error) {
		d := loaded()
		return joined(fn.Text1(func(dst []byte, x uint64) []byte { return write(d, dst, x) }), parts(d)), nil
	}
}

func writtenOfTwo(write func(*directory, []byte, uint64, uint64) []byte, parts func(*directory) []part) func(*fn.Call) (fn.Body, error) {
	return func(*fn.Call) (fn.Body, error) {
		d := loaded()
		return joined(fn.Text2(func(dst []byte, x, y uint64) []byte { return write(d, dst, x, y) }), parts(d)), nil
	}
}

func appendAll(dst []byte, parts ...string) []byte {
	for _, part := range parts {
		dst = append(dst, part...)
	}
	return dst
}

func appendLower(dst []byte, parts ...string) []byte {
	start := len(dst)
	dst = appendAll(dst, parts...)
	for i, b := range dst[start:] {
		if b >= 'A' && b <= 'Z' {
			dst[start+i] += 'a' - 'A'
		}
	}
	return dst
}

func (d *directory) appendName(dst []byte, x uint64) []byte {
	return appendAll(dst, firstName.of(x, d.firsts...), " ", lastName.of(x, d.lasts...))
}

func (d *directory) appendMailbox(dst []byte, x uint64) []byte {
	return appendLower(dst, firstName.of(x, d.firsts...), mailStyle.of(x, mailStyles...), lastName.of(x, d.lasts...))
}

// exampleDomain is one of those that RFC 2606 reserves.
func exampleDomain(x uint64) string {
	return mailDomain.of(x, exampleDomains...)
}

func (d *directory) appendEmail(dst []byte, x uint64) []byte {
	return append(d.appendMailbox(dst, x), exampleDomain(x)...)
}

func (d *directory) appendUniqueEmail(dst []byte, x, id uint64) []byte {
	return append(strconv.AppendUint(d.appendMailbox(dst, x), id, 10), exampleDomain(x)...)
}

func (d *directory) appendWorkEmail(dst []byte, x, company uint64) []byte {
	return d.appendDomain(append(d.appendMailbox(dst, x), '@'), company)
}

// company gives the words of a company's name. A third of the companies have no second owner.
func (d *directory) company(x uint64) (first, second, suffix string) {
	if companyStyle.below(x, 3) != 0 {
		second = partner.of(x, d.lasts...)
	}
	return founder.of(x, d.lasts...), second, companySuffix.of(x, companySuffixes...)
}

func (d *directory) appendCompany(dst []byte, x uint64) []byte {
	first, second, suffix := d.company(x)
	if second == "" {
		return appendAll(dst, first, " ", suffix)
	}
	return appendAll(dst, first, " & ", second, " ", suffix)
}

func (d *directory) appendDomain(dst []byte, x uint64) []byte {
	first, second, suffix := d.company(x)
	if second == "" {
		return appendLower(dst, first, "-", suffix, ".example")
	}
	return appendLower(dst, first, "-", second, "-", suffix, ".example")
}

func (d *directory) appendStreet(dst []byte, x uint64) []byte {
	dst = strconv.AppendInt(dst, int64(1+house.below(x, 9999)), 10)
	return appendAll(dst, " ", streetName.of(x, d.lasts...), " ", streetKind.of(x, streetKinds...))
}

func (d *directory) appendPhone(dst []byte, x uint64) []byte {
	dst = appendAll(dst, "+1-", d.areaCodes[place.of(x, d.places[regionCodeColumn]...)], "-555-0")
	return strconv.AppendInt(dst, int64(100+phoneLine.below(x, 100)), 10)
}
