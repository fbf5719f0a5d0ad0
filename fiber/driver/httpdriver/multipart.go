package httpdriver

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"mime"
	"path/filepath"
	"strings"
	"unique"

	"golang.org/x/net/http/httpguts"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

const (
	multipartType = "multipart/form-data"
	bytesType     = "application/octet-stream"
)

var quoteEscaper = strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A")

// multipart is a form that may have files. It is not written by mime/multipart, which would copy each file for each request.
type multipart struct {
	boundary string
	parts    []*formPart
}

type formPart struct {
	name, contentType string
	offset            int
	// filename is nil unless the part is a file.
	filename, content text
	// path, if set, names the file that is the content. All fibers share one copy of it.
	path string
	file unique.Handle[string]
}

// readMultipart reads the field of an op of the workload file, but none of the files that it names.
func readMultipart(form workload.Field, file string) (*multipart, error) {
	if form.Kind != workload.Map {
		return nil, driver.Errorf(form.Offset, "'multipart' is a map of names and values, such as {title: Me, image: {file: a.png}}")
	}
	m := &multipart{boundary: "----pdrun" + rand.Text()}
	for _, member := range form.Fields {
		for _, item := range items(member) {
			p := &formPart{name: member.Name, offset: item.Offset}
			if scalar(item) {
				p.content = encodeLiterals(withBytes(plainText(item), withCRLF, nil), withCRLF)
			} else if err := p.read(item, filepath.Dir(file)); err != nil {
				return nil, err
			}
			m.parts = append(m.parts, p)
		}
	}
	return m, nil
}

func (p *formPart) read(item workload.Field, dir string) error {
	sources, name := 0, ""
	for _, f := range item.Fields {
		if err := driver.OneOf(f.Offset, "key of a part", f.Name, []string{"file", "content", "filename", "content_type"}); err != nil {
			return err
		}
		switch value := plainText(f); {
		case !scalar(f):
			return driver.Errorf(f.Offset, "'%s' must be text, not a map or a list", f.Name)
		case f.Name == "content":
			p.content, sources = withBytes(value, nil, nil), sources+1
		case f.Name == "filename":
			p.filename = append(text{}, encoded(value, nil)...)
			name = p.filename.literals()
		case !fixed(value):
			return driver.Errorf(f.Offset, "'%s' cannot hold a wire; 'content' and 'filename' can", f.Name)
		case f.Name == "content_type":
			if p.contentType = literal(value); !httpguts.ValidHeaderFieldValue(p.contentType) {
				return driver.Errorf(f.Offset, "'content_type' holds a line break or a control character")
			}
		default:
			if p.path, sources = literal(value), sources+1; !filepath.IsAbs(p.path) {
				p.path = filepath.Join(dir, p.path)
			}
		}
	}
	if sources != 1 {
		return driver.Errorf(item.Offset, "the part '%s' must be text, or have one of 'file' and 'content'", p.name)
	}
	if p.filename == nil && p.path != "" {
		p.filename = text{{literal: filepath.Base(p.path)}}
	}
	if p.filename != nil {
		byName, _, _ := strings.Cut(mime.TypeByExtension(cmp.Or(filepath.Ext(name), filepath.Ext(p.path))), ";")
		p.contentType = cmp.Or(p.contentType, byName, bytesType)
	}
	return nil
}

func (m *multipart) loadFiles(files *link.Bundle) error {
	for _, p := range m.parts {
		if p.path == "" {
			continue
		}
		data, err := files.ReadFile(p.path)
		if err != nil {
			return driver.Errorf(p.offset, "the file of the part '%s': %w", p.name, err)
		}
		p.file = unique.Make(string(data))
	}
	return nil
}

// pieces renders the form as texts to be sent one after another.
func (m *multipart) pieces(args []kernel.Value) (pieces []string, err error) {
	var b []byte
	for _, p := range m.parts {
		b = fmt.Appendf(b, "--%s\r\nContent-Disposition: form-data; name=\"%s\"", m.boundary, quoteEscaper.Replace(p.name))
		if p.filename != nil {
			name, err := p.filename.append(nil, args)
			if err != nil {
				return nil, err
			}
			b = fmt.Appendf(b, `; filename="%s"`, quoteEscaper.Replace(string(name)))
		}
		if p.contentType != "" {
			b = append(append(b, "\r\nContent-Type: "...), p.contentType...)
		}
		if b, err = p.content.append(append(b, "\r\n\r\n"...), args); err != nil {
			return nil, err
		}
		if p.path != "" {
			pieces, b = append(pieces, string(b), p.file.Value()), b[:0]
		}
		b = append(b, "\r\n"...)
	}
	return append(pieces, string(b)+"--"+m.boundary+"--\r\n"), nil
}

// describe gives a line to each part of a form that has been rendered without error.
func (m *multipart) describe(args []kernel.Value) string {
	var lines strings.Builder
	for _, p := range m.parts {
		content, _ := p.content.append(nil, args)
		name, _ := p.filename.append(nil, args)
		shown, size := showBody(string(content)), len(content)
		if p.path != "" {
			size = len(p.file.Value())
		}
		if p.filename != nil {
			shown = fmt.Sprintf("file %s (%s, %d bytes)", name, p.contentType, size)
		} else if p.name != "key" && secret.Is(p.name, shown) {
			shown = hidden
		}
		fmt.Fprintf(&lines, "\n  %s: %s", p.name, shown)
	}
	return lines.String()
}
