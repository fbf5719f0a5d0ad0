package har

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// pageValue finds a quoted value of a script or an attribute, or a value in the query of a link.
var pageValue = regexp.MustCompile(`([\w-]+["']?\s*[:=]\s*["'])([^"'\s<>\\&?]+)["']|[?&;]([\w.-]+=)([^"'\s<>&#\\]+)`)

// readPage notes a page's forms. It offers the values of hidden inputs and meta tags, then those of scripts, attributes and links.
func (v *visit) readPage(page string, address *url.URL, add func(string, offer)) {
	tokens, form, action := html.NewTokenizer(strings.NewReader(page)), "", ""
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		source, tag := string(tokens.Raw()), tokens.Token()
		attributes := map[string]string{}
		for _, a := range tag.Attr {
			attributes[a.Key] = a.Val
		}
		if f, sent := inputField(attributes); sent && action != "" && (tag.Data == "input" || tag.Data == "textarea") {
			v.uploadForms[action] = append(v.uploadForms[action], f)
		}
		switch name, kind := attributes["name"], strings.ToLower(attributes["type"]); {
		case tag.Data == "form":
			form, action = actionAttribute.FindString(source), ""
			if to, err := address.Parse(attributes["action"]); err == nil && mediaType(attributes["enctype"]) == multipartType {
				action = formKey(to)
				delete(v.uploadForms, action)
			}
		case kind == "password":
			v.secrets.fields[name] = true
		case tag.Data == "meta":
			add(attributes["content"], tagOffer(page, source, "", name, contentAttribute))
		case kind == "hidden":
			add(attributes["value"], tagOffer(page, source, form, name, valueAttribute))
		}
	}
	for _, m := range pageValue.FindAllStringSubmatch(page, -1) {
		f := offer{name: strings.Trim(m[1]+m[3], `"':= `), page: page, raw: m[2] + m[4]}
		switch {
		case m[1] == "":
			f.patterns, f.encoded = []string{`[?&;]` + regexp.QuoteMeta(m[3]) + `([^"'\s<>&#\\]+)`}, true
			add(unescapeQuery(f.raw), f)
		case f.name != "value": // That is a choice of the user's, or else a hidden input.
			f.patterns = []string{`\b` + regexp.QuoteMeta(m[1]) + `([^"']+)`}
			add(f.raw, f)
		}
	}
}

func attribute(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(\s` + name + `\s*=\s*)("[^"]*"|'[^']*'|[^\s>]+)`)
}

var nameAttribute, valueAttribute, contentAttribute, actionAttribute = attribute("name"), attribute("value"), attribute("content"), attribute("action")

// tagOffer makes patterns for an attribute of a tag: by the tag's name, and then by its form too, since each form of a page
// may have a token of its own.
func tagOffer(page, tag, form, name string, holder *regexp.Regexp) offer {
	f, named, m := offer{name: name, page: page}, nameAttribute.FindStringIndex(tag), holder.FindStringSubmatchIndex(tag)
	if named == nil || m == nil {
		return f
	}
	f.raw = tag[m[4]:m[5]]
	group := `([^\s>]+)`
	if quote := f.raw[:1]; quote == `"` || quote == `'` {
		f.raw, group = strings.Trim(f.raw, quote), quote+`([^`+quote+`]*)`+quote
	}
	byName, byValue := regexp.QuoteMeta(tag[named[0]+1:named[1]]), regexp.QuoteMeta(tag[m[2]+1:m[3]])+group
	pattern := byName + `[^>]*?\s` + byValue
	if m[0] < named[0] {
		pattern = byValue + `[^>]*?\s` + byName
	}
	if f.patterns = []string{pattern}; form != "" {
		f.patterns = append(f.patterns, regexp.QuoteMeta(form[1:])+`(?s:.*?)`+pattern)
	}
	return f
}

// formKey is where a form is sent, without the query.
func formKey(action *url.URL) string { return origin(action) + action.Path }

// inputField gives what a browser sends for an input that the user has left alone. It reports false if that is nothing.
func inputField(attributes map[string]string) (field, bool) {
	f := field{Name: attributes["name"], Value: attributes["value"]}
	switch strings.ToLower(attributes["type"]) {
	case "file":
		f.FileName = new(identifier(f.Name))
	case "checkbox", "radio":
		_, checked := attributes["checked"]
		f.Value = cmp.Or(f.Value, "on")
		return f, checked && f.Name != ""
	case "submit", "button", "reset", "image":
		return f, false
	}
	return f, f.Name != ""
}
