package har

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

const (
	baseURL = "base_url"
	// shortestPause is the least that counts as a user's, and not as the browser's own work.
	shortestPause = 100 * time.Millisecond
)

// visit is a workload that is being built, a step at a time.
type visit struct {
	ops []*op
	// origins has the param of each origin, and originOrder those origins, with that of base_url first.
	origins     map[string]string
	originOrder []string
	secrets     secrets
	offers      map[string][]*offer
	// uploadForms has the inputs of the latest multipart form that a page showed for each address.
	uploadForms map[string][]field
	// collections are what the request in hand may be about.
	collections []string
	// typed has the values that a request sent before any reply had them.
	typed          map[string]bool
	wires, opNames names
	// busyUntil is when the replies so far had all come.
	busyUntil time.Time
	notes     []string
}

// op stays open to captures, which later requests add.
type op struct {
	number           int
	name             string
	fields, captures *yaml.Node
	result, verify   string
}

func newVisit(steps []step) *visit {
	// A secret may be sent under a harmless name before its own shows it up, so a first pass only learns them.
	rehearsal := emptyVisit(steps, map[string]string{})
	for _, s := range steps {
		_ = rehearsal.add(s) // The second pass meets the same error.
	}
	return emptyVisit(steps, rehearsal.secrets.known)
}

func emptyVisit(steps []step, known map[string]string) *visit {
	v := &visit{
		origins: map[string]string{}, offers: map[string][]*offer{}, typed: map[string]bool{}, wires: names{baseURL: 1}, opNames: names{},
		secrets: secrets{fields: map[string]bool{}, known: known, params: map[string]string{}}, busyUntil: steps[0].first.start,
		uploadForms: map[string][]field{},
	}
	requests := map[string]int{}
	for _, s := range steps {
		if requests[origin(s.first.url)]++; requests[origin(s.first.url)] == 1 {
			v.originOrder = append(v.originOrder, origin(s.first.url))
		}
	}
	slices.SortStableFunc(v.originOrder, func(a, b string) int { return requests[b] - requests[a] })
	v.origins[v.originOrder[0]] = baseURL
	for _, other := range v.originOrder[1:] {
		_, host, _ := strings.Cut(other, "://")
		label, _, _ := strings.Cut(host, ".")
		v.origins[other] = v.wires.unique(identifier(label) + "_url")
	}
	return v
}

func (v *visit) add(s step) error {
	request, path := &s.first.Request, v.path(s.first.url)
	o := &op{number: len(v.ops) + 1, name: v.opNames.unique(opName(request.Method, path)), fields: mapping(), captures: mapping()}
	v.ops = append(v.ops, o)
	if pause := s.first.start.Sub(v.busyUntil); pause >= shortestPause {
		put(o.fields, "delay", scalar(fmt.Sprintf("%dms", pause.Round(10*time.Millisecond).Milliseconds())))
	}
	if end := s.last.end(); end.After(v.busyUntil) {
		v.busyUntil = end
	}
	if request.Method != http.MethodGet {
		put(o.fields, "method", scalar(request.Method))
	}
	put(o.fields, "uri", scalar(v.uri(s.first.url, path).String()))
	if h := v.headers(request.Headers); len(h.Content) > 0 {
		put(o.fields, "headers", h)
	}
	if err := v.body(o.fields, s.first); err != nil {
		return err
	}
	v.expect(o, s, path)
	v.noteOffers(o, s)
	return nil
}

var plainSegment = regexp.MustCompile(`^[A-Za-z_.~-]*$`)

// opName takes the last words of a path, and leaves out its ids.
func opName(method string, path template) string {
	var words []string
	for _, p := range path {
		if p.literal != "" && plainSegment.MatchString(p.literal) {
			words = append(words, p.literal)
		}
	}
	return identifier(method + " " + cmp.Or(strings.Join(words[max(len(words)-2, 0):], " "), "home"))
}

// expect has an op verify how the recorded step ended. A failed login often differs only in the page that it leads to.
func (v *visit) expect(o *op, s step, path template) {
	status, where := s.last.Response.Status, "url"
	if status == http.StatusNotModified { // The op has no cache to ask about.
		status = http.StatusOK
	}
	if status >= http.StatusMultipleChoices {
		put(o.fields, "ok_status", scalar(strconv.Itoa(status)))
	}
	pattern := "^[^/]+//[^/]+"
	switch {
	case s.last.isRedirect():
		put(o.fields, "follow_redirects", &yaml.Node{Kind: yaml.ScalarNode, Value: "false"})
		where, pattern = `json_text(json_field(headers, "location"))`, "^([^/]*//[^/]+)?"
		to, err := url.Parse(escapeStrayPercents(cmp.Or(s.last.Response.Headers.get("Location"), s.last.Response.RedirectURL)))
		if err != nil {
			to = s.last.location()
		}
		pattern += v.pathPattern(to.EscapedPath())
	case s.first != s.last:
		pattern += v.pathPattern(s.last.url.EscapedPath())
	default:
		var shape strings.Builder
		for _, p := range path {
			if shape.WriteString(p.literal); p.hole != "" {
				shape.WriteByte('*')
			}
		}
		pattern += v.pathPattern(shape.String())
	}
	o.verify = fmt.Sprintf(`status == %d && regex_match(%s, "%s([?#;]|$)")`, status, where, pattern)
}

// pathPattern matches a path, with any id in the place of each that it has. It needs no escape in a Polydat string.
func (v *visit) pathPattern(path string) string {
	path, _, _ = strings.Cut(path, ";")
	if path == "/" {
		return "/?"
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		switch {
		case plainSegment.MatchString(segment) && v.secrets.known[segment] == "":
			segments[i] = strings.ReplaceAll(segment, ".", "[.]")
		case strings.Trim(segment, "0123456789") == "":
			segments[i] = "[0-9]+"
		case word.MatchString(segment) && hasDigit.MatchString(segment):
			segments[i] = "[^/?]*[0-9][^/?]*"
		default:
			segments[i] = "[^/?]+"
		}
	}
	return strings.Join(segments, "/")
}

// needs says what the user must supply or know before a run.
func (v *visit) needs() []string {
	notes := slices.Compact(v.notes)
	for _, other := range v.originOrder[1:] {
		notes = append(notes, fmt.Sprintf("some ops go to %s, which is the param %s", other, v.origins[other]))
	}
	var variables []string
	for _, param := range v.secrets.order {
		variables = append(variables, variable(param))
	}
	if len(variables) > 0 {
		notes = append(notes, "set in the environment: "+strings.Join(variables, ", "))
	}
	return notes
}

func variable(param string) string { return variablePrefix + strings.ToUpper(param) }
