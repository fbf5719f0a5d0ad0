package cql

import (
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// wantsDocument reports whether the server reads the next string as JSON.
func (p *parser) wantsDocument() bool {
	return p.previous == "JSON" || p.previous == "(" && (p.earlier == "FROMJSON" || p.earlier == "FROM_JSON")
}

// appendText gives a term's text. In a document, a wire is encoded as part of a JSON string, or else as a JSON value.
func (t *term) appendText(dst []byte, args []kernel.Value) (_ []byte, err error) {
	if !t.document {
		return driver.AppendText(dst, t.text, args)
	}
	var inString, escaped bool
	for i := 0; i < len(t.text) && err == nil; i++ {
		s, start := t.text[i:i+1], len(dst)
		switch {
		case s[0].Hole < 0 || s[0].Raw:
			dst, err = driver.AppendText(dst, s, args)
		case inString:
			dst, err = driver.AppendText(dst, s, args)
			dst = driver.EscapeJSON(dst, start)
		case args[s[0].Hole].IsNone():
			dst = append(dst, "null"...)
		default:
			dst, err = driver.AppendJSON(dst, workload.Field{Template: s}, args)
		}
		for _, c := range dst[start:] {
			inString = inString != (c == '"' && !escaped)
			escaped = inString && c == '\\' && !escaped
		}
	}
	return dst, err
}
