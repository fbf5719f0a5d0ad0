package httpdriver

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// lastHead is the head of an op's latest reply, as net/http parsed it. The next one mostly has the same lines but for a
// few values, such as its date and its length. Then only those are read, and any other head is left to net/http.
type lastHead struct {
	// lines is empty if there is nothing to go by. It has the status line and the blank one too.
	lines []headLine
	resp  http.Response
	body  sizedBody
	// plain is set if the head has no cookie and names no compression.
	plain bool
}

type headLine struct {
	// text has the line's end, and name is its start as far as the colon.
	text, name string
	// value is the line's place in the reply's headers, or nil if the line may not differ.
	value    *string
	isLength bool
}

// read parses a head that has begun to arrive. If it may reuse, the reply is good only until the next such call.
func (h *lastHead) read(from *bufio.Reader, req *http.Request, reuse bool) (*http.Response, error) {
	if !reuse {
		return http.ReadResponse(from, req)
	}
	arrived, _ := from.Peek(from.Buffered()) // Neither this nor Discard can fail within the buffer.
	if size := h.update(arrived); size > 0 {
		_, _ = from.Discard(size)
		h.body = sizedBody{from, h.resp.ContentLength}
		if h.resp.Request, h.resp.Body = req, &h.body; h.resp.ContentLength == 0 {
			h.resp.Body = http.NoBody
		}
		return &h.resp, nil
	}
	h.lines = h.lines[:0]
	var head string
	if end := bytes.Index(arrived, []byte("\r\n\r\n")); end >= 0 {
		head = string(arrived[:end+4])
	}
	resp, err := http.ReadResponse(from, req)
	if err == nil && resp.StatusCode >= http.StatusOK && resp.ContentLength >= 0 && !h.learn(head, resp) {
		h.lines = h.lines[:0]
	}
	return resp, err
}

// isPlain reports whether a reply is known to have no cookie and no compression, which saves looking them up.
func (h *lastHead) isPlain(resp *http.Response) bool { return resp == &h.resp && h.plain }

// learn reports whether each line of a head stands for one value of the reply's headers, as a folded one does not.
func (h *lastHead) learn(head string, resp *http.Response) bool {
	h.resp, h.plain = *resp, resp.Header["Set-Cookie"] == nil && resp.Header["Content-Encoding"] == nil
	hasBody := resp.StatusCode != http.StatusNoContent && resp.StatusCode != http.StatusNotModified
	seen := make(map[string]int, len(resp.Header))
	for text := range strings.Lines(head) {
		if !strings.HasSuffix(text, "\r\n") {
			return false
		}
		line := headLine{text: text}
		if len(h.lines) > 0 && text != "\r\n" {
			name, _, _ := strings.Cut(text, ":")
			key := http.CanonicalHeaderKey(name)
			if seen[key] == len(resp.Header[key]) || !httpguts.ValidHeaderFieldName(name) {
				return false
			}
			line.name, line.isLength = text[:len(name)+1], key == "Content-Length"
			if key != "Connection" && key != "Pragma" && (hasBody || !line.isLength) { // net/http acts on these.
				line.value = &resp.Header[key][seen[key]]
			}
			seen[key]++
		}
		h.lines = append(h.lines, line)
	}
	return true
}

// update takes in the values that differ and gives the size of the head, or 0 if it is not like the last.
func (h *lastHead) update(arrived []byte) (size int) {
	for i := range h.lines {
		line, rest := &h.lines[i], arrived[size:]
		if !hasPrefix(rest, line.text) && !h.updateLine(line, rest) {
			return 0
		}
		size += len(line.text)
	}
	return size
}

func (h *lastHead) updateLine(line *headLine, rest []byte) bool {
	if line.value == nil || !hasPrefix(rest, line.name) {
		return false
	}
	text := string(rest[:bytes.IndexByte(rest, '\n')+1])
	value, whole := strings.CutSuffix(text, "\r\n")
	if !whole || !httpguts.ValidHeaderFieldValue(value) {
		return false
	}
	if value = textproto.TrimString(value[len(line.name):]); line.isLength {
		length, err := strconv.ParseUint(value, 10, 63)
		if err != nil {
			return false
		}
		h.resp.ContentLength = int64(length)
	}
	line.text, *line.value = text, value
	return true
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

// sizedBody is a body of a known length. It gives io.EOF with its last bytes.
type sizedBody struct {
	from *bufio.Reader
	left int64
}

func (b *sizedBody) Read(p []byte) (int, error) {
	n, err := b.from.Read(p[:min(int64(len(p)), b.left)])
	if b.left -= int64(n); b.left == 0 {
		return n, io.EOF
	} else if err == io.EOF {
		return n, io.ErrUnexpectedEOF
	}
	return n, err
}

func (*sizedBody) Close() error { return nil }
