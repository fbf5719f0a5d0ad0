package httpdriver_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
)

func serving(t *testing.T, header, value, body string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(header, value)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return "base_url=" + server.URL
}

func compressed(t *testing.T, codings, text string) string {
	for coding := range strings.SplitSeq(codings, ", ") {
		var packed bytes.Buffer
		var w io.WriteCloser
		switch coding {
		case "gzip":
			w = gzip.NewWriter(&packed)
		case "deflate":
			w = zlib.NewWriter(&packed)
		case "br":
			w = brotli.NewWriter(&packed)
		default:
			w, _ = zstd.NewWriter(&packed)
		}
		_, _ = io.WriteString(w, text)
		require.NoError(t, w.Close())
		text = packed.String()
	}
	return text
}

func TestCompressedRepliesAreDecodedWhenRead(t *testing.T) {
	const reads = `uri: /, verify: body`
	text := strings.Repeat("error ", 1000)
	for _, coding := range []string{"gzip", "deflate", "br", "zstd", "gzip, br"} {
		packed := compressed(t, coding, text)
		base := serving(t, "Content-Encoding", coding, packed)
		s := optest.Open(t, httpdriver.New(), optest.Op(t, reads, base, "max_body=6000"), optest.Op(t, reads, base, "max_body=5999"),
			optest.Op(t, `uri: /, capture: {a: {header: Date}}`, base, "max_body=500"),
			optest.Op(t, reads, serving(t, "Content-Encoding", coding, packed[:len(packed)/2])), optest.Op(t, reads+", method: HEAD", base))
		for range 2 {
			reply, err := s.Do(t.Context(), 0, nil)
			require.NoError(t, err, coding)
			assert.Equal(t, text, string(reply.Body), coding)
			_, err = s.Do(t.Context(), 1, nil)
			_ = optest.Failure(t, err, "BodyTooLarge")
			_, err = s.Do(t.Context(), 2, nil)
			require.NoError(t, err, "a body that is not read is not decoded")
			_, err = s.Do(t.Context(), 3, nil)
			_ = optest.Failure(t, err, "BodyReadError")
			_, err = s.Do(t.Context(), 4, nil)
			require.NoError(t, err)
		}
	}
	_, err := optest.Do(t, httpdriver.New(), optest.Op(t, reads, serving(t, "Content-Encoding", "lzma", "x")), nil)
	assert.ErrorContains(t, err, "cannot be decoded as lzma")
}

func TestTextIsReadInItsCharset(t *testing.T) {
	for _, c := range [][3]string{
		{"text/html; charset=ISO-8859-1", "caf\xe9", "café"}, {`text/plain; charset="shift_jis"`, "\x93\x8c", "東"},
		{"application/json", "\xef\xbb\xbf[1]", "[1]"}, {"application/json", "\xff\xfe7\x00", "7"},
		{"application/json; charset=latin1", `"é"`, `"é"`}, {"text/plain; charset=unheard", "é", "é"},
	} {
		got, err := optest.Do(t, httpdriver.New(), optest.Op(t, `uri: /, verify: body`, serving(t, "Content-Type", c[0], c[1])), nil)
		require.NoError(t, err)
		assert.Equal(t, c[2], got)
	}
}
