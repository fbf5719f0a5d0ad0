package har

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// offer is a value that a reply handed out, with the way for an op to take it from a reply like that one.
type offer struct {
	op   *op
	name string
	// An offer has one of: a JSON pointer, patterns to try on the page, a header with or without a regex, or a regex for the
	// final URL.
	pointer, header, regex string
	patterns               []string
	// page is the recorded body, and raw the value as it stands there.
	page, raw string
	// encoded says that the reply has the value percent-encoded.
	encoded bool
	// wire is set once a request has sent the value back.
	wire string
}

var (
	// generated matches what, with a digit in it, a server may have made up: a token or an id, and no small number.
	generated = regexp.MustCompile(`^\S{8,}$`)
	word      = regexp.MustCompile(`^[\w.-]+$`)
	hasDigit  = regexp.MustCompile(`\d`)
	// idName matches the end of a name such as id, order_id, orderId or item_ids, and plural what a name may add to its stem.
	idName = regexp.MustCompile(`(?:(?i:(?:^|[_.-])id)|I[dD])s?$`)
	plural = regexp.MustCompile(`(?:ies|es|[esy])$`)
)

// From these lengths on, an id is unlikely to be the same by chance as one of the same name, or as any number, such as a year.
const shortestReadID, shortestUnnamedID = 4, 5

// isOffered reports whether a value of a reply, if a request has it too, came from there and is not the same by chance.
func (v *visit) isOffered(name, value string) bool {
	if v.typed[value] {
		return false // The reply only repeats what the user gave.
	}
	if v.secrets.isNamed(name, value) {
		return len(value) >= shortestEcho
	}
	return generated.MatchString(value) && hasDigit.MatchString(value) && !strings.Contains(value, "://") && value[0] != '/'
}

// noteOffers remembers what a step's reply hands out. The latest offer of a value is the one that is used.
func (v *visit) noteOffers(o *op, s step) {
	found := map[string]*offer{}
	add := func(value string, f offer) {
		if f.op = o; found[value] == nil && v.isOffered(f.name, value) {
			found[value] = &f
		}
	}
	// An id in a path may be as short as 1, so it is known by the segment before it.
	addID := func(collection, id string, f offer) {
		if f.op, f.name = o, collection+"_id"; s.first.Request.Method != http.MethodGet && word.MatchString(collection) {
			found[idKey(collection, id)] = &f
		}
	}
	response := &s.last.Response
	if page := strings.TrimPrefix(response.Content.decoded(), "\uFEFF"); isJSON(page) {
		leaves(gjson.Parse(page), "", nil, func(name string, path []string, leaf gjson.Result) {
			for i, step := range path {
				path[i] = strings.NewReplacer("~", "~0", "/", "~1").Replace(step)
			}
			f, value := offer{name: name, pointer: "/" + strings.Join(path, "/")}, leaf.Str
			if leaf.Type == gjson.Number {
				value = leaf.Raw
			}
			if idName.MatchString(name) && word.MatchString(value) {
				v.offerID(found, s, value, offer{op: o, name: name, pointer: f.pointer}, path)
			}
			if leaf.Type != gjson.JSON {
				add(value, f)
			}
		})
	} else if strings.Contains(response.Content.MimeType, "html") {
		v.readPage(page, s.last.url, add)
	}
	headerOffers(response.Headers, add)
	if s.first != s.last {
		urlOffers(s.last.url, "", add, addID)
	}
	if to := s.last.location(); to != nil {
		urlOffers(to, "location", add, addID)
	}
	for value, f := range found {
		v.offers[value] = append(v.offers[value], f)
	}
}

// offerID notes an id in a JSON reply, which may be too short to be known by its value alone. It is known by what it is the
// id of, or wherever an id is sent if a write has made it and it has some length. A read only repeats ids that exist, so it
// takes none from the write that made it.
func (v *visit) offerID(found map[string]*offer, s step, id string, f offer, path []string) {
	owners, isWrite := []string{f.name}, s.first.Request.Method != http.MethodGet
	isNew := hasDigit.MatchString(id) && !v.typed[id]
	if strings.EqualFold(f.name, "id") {
		path = slices.DeleteFunc(path, func(step string) bool { return strings.Trim(step, "0123456789") == "" })
		if owners = nil; len(path) <= 2 {
			owners = collectionsOf(s.first.url)
		}
		if len(owners) > 0 {
			f.name = owners[0] + "_id"
		}
		if len(path) > 1 {
			owners = append(owners, path[len(path)-2])
		}
	} else if v.typed[id] {
		return
	}
	var keys []string
	unnamed := idKey("", id)
	for _, owner := range owners {
		if key := idKey(owner, id); key != unnamed && (isWrite || isNew && len(id) >= shortestReadID && v.offers[key] == nil) {
			keys = append(keys, key)
		}
	}
	if isWrite && isNew && len(id) >= shortestUnnamedID {
		keys = append(keys, unnamed)
	}
	for _, key := range keys {
		if other := found[key]; other == nil || strings.Count(f.pointer, "/") < strings.Count(other.pointer, "/") {
			found[key] = &f
		}
	}
}

// collectionsOf gives what a URL may be about: its last segment, and the one before that unless an id stands between, as in
// /orders/latest.
func collectionsOf(u *url.URL) (names []string) {
	for _, segment := range slices.Backward(strings.Split(strings.TrimSuffix(u.Path, "/"), "/")) {
		if len(names) == 2 || !word.MatchString(segment) || len(names) > 0 && hasDigit.MatchString(segment) {
			break
		}
		names = append(names, segment)
	}
	return names
}

// idKey is the same for the id of orders, order_id, orderId and order. No value of a reply has its form.
func idKey(owner, id string) string {
	stem := notInName.ReplaceAllString(strings.ToLower(idName.ReplaceAllString(owner, "")), "")
	return "\x00" + plural.ReplaceAllString(stem, "") + "/" + id
}

// capturedID gives the wire of an id that is sent under a name, or after a segment of a path if anywhere is set.
func (v *visit) capturedID(owner, id string, anywhere bool) (wire string) {
	unnamed := idKey("", id)
	if key := idKey(owner, id); key != unnamed {
		wire = v.captured(key)
	} else if strings.EqualFold(owner, "id") { // It is the id of what the request is about.
		for _, collection := range v.collections {
			if wire == "" {
				wire = v.captured(idKey(collection, id))
			}
		}
	}
	if wire == "" && (anywhere || idName.MatchString(owner)) {
		wire = v.captured(unnamed)
	}
	return wire
}

func headerOffers(h headers, add func(string, offer)) {
	for _, f := range h {
		name := strings.ToLower(f.Name)
		if name != "set-cookie" {
			if word.MatchString(name) {
				add(f.Value[strings.LastIndexByte(f.Value, ' ')+1:], headerOffer(name, f.Value))
			}
			continue
		}
		// Scripts copy a CSRF cookie to a header. Firefox records all cookies as the lines of one value.
		for line := range strings.Lines(f.Value) {
			if c, err := http.ParseSetCookie(strings.TrimSpace(line)); err == nil && word.MatchString(c.Name) {
				f := offer{name: c.Name, header: name, regex: `^` + regexp.QuoteMeta(c.Name) + `=([^;]+)`}
				add(c.Value, f)
				if plain, err := url.PathUnescape(c.Value); err == nil {
					f.encoded = true
					add(plain, f)
				}
			}
		}
	}
}

// headerOffer takes a header's value, without a first word such as Bearer.
func headerOffer(name, value string) offer {
	if strings.Contains(value, " ") {
		return offer{name: name, header: name, regex: `[^ ]+$`}
	}
	return offer{name: name, header: name}
}

// urlOffers is for a URL that the server chose: that of a header, or else the one that redirects led to.
func urlOffers(u *url.URL, header string, add func(string, offer), addID func(collection, id string, f offer)) {
	segments := strings.Split(u.Path, "/")
	for i := 1; i < len(segments); i++ {
		if hasDigit.MatchString(segments[i]) {
			addID(segments[i-1], segments[i], offer{header: header, regex: `(?:^|/)` + segments[i-1] + `/([^/?#]+)`, encoded: !word.MatchString(segments[i])})
		}
	}
	for _, f := range splitQuery(u.RawQuery) {
		if word.MatchString(f.Name) {
			add(f.Value, offer{name: f.Name, header: header, regex: `[?&]` + f.Name + `=([^&#]+)`, encoded: true})
		}
	}
}

// captured gives the wire that has a value from an earlier reply, or "" if none handed it out.
func (v *visit) captured(value string) string {
	for offers := v.offers[value]; len(offers) > 0; offers = v.offers[value] {
		if f := offers[len(offers)-1]; f.wire != "" || v.take(f) {
			return f.wire
		}
		v.offers[value] = offers[:len(offers)-1]
	}
	return ""
}

// take adds a capture to the op of an offer. It reports false if no pattern finds the value in the recorded page.
func (v *visit) take(f *offer) bool {
	var pattern string
	for _, p := range f.patterns {
		if re, err := regexp.Compile(p); err == nil && pattern == "" {
			if m := re.FindStringSubmatch(f.page); m != nil && m[1] == f.raw {
				pattern = p
			}
		}
	}
	if pattern+f.pointer+f.header+f.regex == "" {
		return false
	}
	// The op's number keeps the name apart from keywords, settings and the wires of the reply.
	f.wire = v.wires.unique(fmt.Sprintf("%s_%d", identifier(f.name), f.op.number))
	taken := f.wire
	if f.encoded {
		taken = v.wires.unique(f.wire + "_encoded")
	}
	switch {
	case f.pointer != "":
		put(f.op.captures, taken, scalar(f.pointer))
	case pattern != "":
		put(f.op.captures, taken, inline("regex", pattern))
	case f.header != "":
		capture := inline("header", f.header)
		if f.regex != "" {
			put(capture, "regex", scalar(f.regex))
		}
		put(f.op.captures, taken, capture)
	default:
		f.op.result += fmt.Sprintf("%s := regex_extract(url, %q)\n", taken, f.regex)
		f.op.verify += fmt.Sprintf(` && %s != ""`, taken)
	}
	if f.encoded {
		f.op.result += fmt.Sprintf("%s := url_decode(%s)\n", f.wire, taken)
	}
	return true
}
