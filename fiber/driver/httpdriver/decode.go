package httpdriver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
)

const (
	// zstdWindow is the largest that RFC 9659 lets a server use.
	zstdWindow = 8 << 20
	maxCodings = 4
)

// content is the body of a fiber's latest reply. Its buffers and decoders serve one reply after another.
type content struct {
	body, spare bytes.Buffer
	limited     io.LimitedReader
	gzip        *gzip.Reader
	brotli      *brotli.Reader
	zstd        *zstd.Decoder
}

// read takes in a body as it was sent.
func (c *content) read(resp *http.Response, limit int64) error {
	defer resp.Body.Close()
	c.body.Reset()
	// After a switch of protocols, the body is the bare connection, which no timeout covers.
	if resp.Request.Method == http.MethodHead || resp.StatusCode == http.StatusSwitchingProtocols {
		return nil
	}
	if resp.ContentLength > limit {
		return fail.ErrTooLarge
	}
	return c.fill(resp.Body, limit)
}

func (c *content) fill(from io.Reader, limit int64) error {
	c.body.Reset()
	c.limited = io.LimitedReader{R: from, N: limit + 1}
	n, err := c.body.ReadFrom(&c.limited)
	if n > limit {
		return fail.ErrTooLarge
	}
	return err
}

// decode undoes the body's compression, and then makes UTF-8 of its text.
func (c *content) decode(header http.Header, limit int64) error {
	codings := strings.FieldsFunc(strings.ToLower(strings.Join(header["Content-Encoding"], ",")), func(r rune) bool { return r == ',' || r == ' ' })
	if len(codings) > maxCodings {
		return fmt.Errorf("the reply is compressed more than %d times", maxCodings)
	}
	for _, coding := range slices.Backward(codings) {
		if c.body.Len() == 0 {
			break
		}
		c.body, c.spare = c.spare, c.body
		plain, err := c.decompressor(coding, limit)
		if err == nil {
			err = c.fill(plain, limit)
		}
		if errors.Is(err, fail.ErrTooLarge) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
			return fail.ErrTooLarge
		} else if err != nil {
			return fmt.Errorf("the reply cannot be decoded as %.20s: %w", coding, err)
		}
	}
	decoder := unicode.BOMOverride(charset(header.Get("Content-Type"), c.body.Bytes()))
	c.spare.Reset()
	text, _, err := transform.Append(decoder, c.spare.AvailableBuffer(), c.body.Bytes())
	c.body, c.spare = *bytes.NewBuffer(text), c.body
	return err
}

// decompressor reads the spare buffer.
func (c *content) decompressor(coding string, limit int64) (_ io.Reader, err error) {
	from := bytes.NewReader(c.spare.Bytes())
	switch coding {
	case "identity":
		return from, nil
	case "gzip", "x-gzip":
		if c.gzip == nil {
			c.gzip = new(gzip.Reader)
		}
		return c.gzip, c.gzip.Reset(from)
	case "deflate":
		return zlib.NewReader(from)
	case "br":
		if c.brotli == nil {
			c.brotli = new(brotli.Reader)
		}
		return c.brotli, c.brotli.Reset(from)
	case "zstd":
		if c.zstd == nil { // With a concurrency of 1 it starts no goroutine, and so need not be closed.
			window := zstd.WithDecoderMaxMemory(uint64(max(limit, zstdWindow)))
			if c.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), window); err != nil {
				return nil, err
			}
		}
		return c.zstd, c.zstd.Reset(from)
	}
	return nil, errors.New("only gzip, deflate, br and zstd are known")
}

// charset decodes the one that a reply declares. JSON is UTF-8 whatever its label says.
func charset(contentType string, body []byte) transform.Transformer {
	_, params, _ := mime.ParseMediaType(contentType) // A type that is malformed declares nothing.
	declared, err := htmlindex.Get(params["charset"])
	if err != nil || declared == unicode.UTF8 || utf8.Valid(body) && json.Valid(body) {
		return transform.Nop
	}
	return declared.NewDecoder()
}
