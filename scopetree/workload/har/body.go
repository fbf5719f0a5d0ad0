package har

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const (
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
)

var notFileName = regexp.MustCompile(`(?s)^.*[/\\]|[{}\x00-\x1f]`)

// body adds the fields of an op that say what it sends.
func (v *visit) body(fields *yaml.Node, e *entry) error {
	data, media := e.Request.PostData, mediaType(e.contentType())
	text := data.decoded()
	if text == "" && media == formType {
		var pairs []string
		for _, f := range data.fields() {
			pairs = append(pairs, url.QueryEscape(f.Name)+"="+url.QueryEscape(f.Value))
		}
		text = strings.Join(pairs, "&")
	}
	var t template
	switch {
	case media == multipartType:
		return v.multipart(fields, e)
	case text == "" && e.Request.BodySize <= 0 && strings.Trim(e.Request.Headers.get("Content-Length"), "0") == "":
		return nil
	case text == "" || !utf8.ValidString(text) || strings.ContainsRune(text, 0) || e.Request.Headers.get("Content-Encoding") != "":
		v.lacksBody(fields, e)
		return nil
	case isJSON(text):
		t = v.json(text, !strings.Contains(media, "json") && media != "")
	case media == formType && fitsMap(text):
		form := mapping()
		for _, f := range splitQuery(text) {
			put(form, literal(f.Name).String(), scalar(v.value(f.Name, f.Value).String()))
		}
		put(fields, "form", form)
		return nil
	case media == formType:
		t = v.query(text)
	default:
		t = v.text(text, !strings.HasSuffix(media, "xml"))
	}
	if media != "" {
		put(fields, "content_type", scalar(e.contentType()))
	}
	put(fields, "body", scalar(t.String()))
	return nil
}

// fitsMap reports whether a map sends a form as it was: each pair has a name of its own, and is UTF-8.
func fitsMap(form string) bool {
	seen := map[string]bool{"": true}
	for _, f := range splitQuery(form) {
		if seen[f.Name] || !utf8.ValidString(f.Name+f.Value) {
			return false
		}
		seen[f.Name] = true
	}
	return len(seen)-1 == strings.Count(form, "=")
}

// lacksBody has an op read its body from a param with no default, so that it cannot run without one.
func (v *visit) lacksBody(fields *yaml.Node, e *entry) {
	param := v.wires.unique(v.ops[len(v.ops)-1].name + "_body")
	v.secrets.order = append(v.secrets.order, param)
	v.notes = append(v.notes, fmt.Sprintf("the recording lacks the body of %s, or has it in binary: write it in that op", v.ops[len(v.ops)-1].name))
	if e.contentType() != "" {
		put(fields, "content_type", scalar(e.contentType()))
	}
	put(fields, "body", scalar(hole(param).String()))
}

func (v *visit) multipart(fields *yaml.Node, e *entry) error {
	parts := e.Request.PostData.fields()
	if text := e.Request.PostData.decoded(); text != "" {
		read, err := readParts(text, e.contentType())
		if err != nil && len(parts) == 0 {
			return fmt.Errorf("the multipart body is cut short or malformed: %w", err)
		} else if err == nil {
			parts = read
		}
	}
	if form := v.uploadForms[formKey(e.url)]; len(parts) == 0 && len(form) > 0 { // Chrome records no body that has a file.
		parts = form
		v.notes = append(v.notes, fmt.Sprintf("the recording lacks the body of %s, so it has the fields of the page's form: fill them in", v.ops[len(v.ops)-1].name))
	}
	if len(parts) == 0 {
		v.lacksBody(fields, e)
		return nil
	}
	var sent []field
	var values []*yaml.Node
	for _, part := range parts {
		switch {
		case part.FileName == nil && part.Value != "(binary)": // Chrome writes that word for a file.
			values = append(values, scalar(v.value(part.Name, part.Value).String()))
		case part.FileName != nil && *part.FileName == "":
			continue // No file was chosen.
		default:
			values = append(values, v.upload(part))
		}
		sent = append(sent, part)
	}
	put(fields, "multipart", grouped(sent, values))
	return nil
}

// upload names a file in a folder of its own, so that a recording cannot choose which of the user's files is sent. Browsers
// record no contents of files, or garbled ones.
func (v *visit) upload(part field) *yaml.Node {
	name := identifier(part.Name)
	if part.FileName != nil {
		name = notFileName.ReplaceAllString(*part.FileName, "")
	}
	file := inline("file", "uploads/"+name)
	if part.ContentType != "" {
		put(file, "content_type", scalar(literal(part.ContentType).String()))
	}
	v.notes = append(v.notes, fmt.Sprintf("put the file to upload at %q, beside the workload", "uploads/"+name))
	return file
}

func readParts(text, contentType string) (parts []field, _ error) {
	_, params, err := mime.ParseMediaType(contentType)
	if err != nil {
		return nil, err
	}
	for r := multipart.NewReader(strings.NewReader(text), params["boundary"]); ; {
		part, err := r.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF means that the body is cut short.
			return parts, nil
		} else if err != nil {
			return nil, errors.New("a part cannot be read") // The reader's error would quote the body.
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		f := field{Name: part.FormName(), Value: string(value), ContentType: part.Header.Get("Content-Type")}
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition")) // FormName has parsed it too.
		if name, ok := disposition["filename"]; ok {
			f.FileName = &name
		}
		parts = append(parts, f)
	}
}
