package httpdriver

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

const hidden = "***"

func (d httpDriver) Describe(op *workload.Op, args []kernel.Value) (string, error) {
	c, err := d.newCall(op)
	if err != nil {
		return "", err
	}
	req, err := c.request(context.Background(), args)
	if err != nil {
		return "", err
	}
	shown, header := *req.URL, req.Header.Clone()
	if shown.User != nil {
		shown.User = nil
		header.Set("Authorization", hidden)
	}
	if req.Host != "" {
		header.Set("Host", req.Host)
	}
	if c.body.multipart != nil {
		header.Set("Content-Type", multipartType) // The boundary is random.
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s", req.Method, secret.HideMembers(shown.String()))
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if secret.IsName(name) {
				value = hidden
			}
			fmt.Fprintf(&text, "\n  %s: %s", name, value)
		}
	}
	if c.body.multipart != nil {
		text.WriteString(c.body.multipart.describe(args))
	} else if req.Body != nil {
		var body []byte
		body, err = io.ReadAll(req.Body)
		text.WriteString("\n  " + showBody(string(body)))
	}
	return text.String(), err
}

// showBody gives only the size of what is not text: as hex digits, a secret within it would pass every mask.
func showBody(body string) string {
	if !utf8.ValidString(body) || strings.ContainsFunc(body, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) }) {
		return fmt.Sprintf("(%d bytes)", len(body))
	}
	return secret.HideMembers(body)
}
