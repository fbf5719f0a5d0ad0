package stdout_test

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/fiber/driver/stdout"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestFormats(t *testing.T) {
	const least = "-9223372036854775808"
	for settings, want := range map[string]string{
		"":                              "a,\"b\n" + least + "\n1",
		"format=json":                   `{"zed":"a,\"b","id":` + least + `,"k":1}`,
		"format=csv header=true":        "zed,id,k\n\"a,\"\"b\"," + least + ",1",
		"format=csv separator=-":        `"a,""b"-"` + least + `"-1`,
		"format=tsv header=true":        "zed\tid\tk\na,\"b\t" + least + "\t1",
		"format=raw separator=|":        `a,"b|` + least + "|1",
		"format=assignments":            `zed=a,"b, id=` + least + ", k=1",
		"format=readout":                "  zed = a,\"b\n  id  = " + least + "\n  k   = 1",
		"format=assignments color=true": "\x1b[36mzed=\x1b[0ma,\"b, \x1b[36mid=\x1b[0m" + least + ", \x1b[36mk=\x1b[0m1",
	} {
		var out strings.Builder
		_, err := optest.Do(t, stdout.New(&out), optest.Op(t, `zed: "{v}", id: "{n}", k: 1`, strings.Fields(settings)...), `a,"b`)
		require.NoError(t, err)
		assert.Equal(t, want+"\n", out.String(), settings)
	}
}

func TestCellsAreThoseOfDataSets(t *testing.T) {
	for _, c := range []struct{ settings, text, want string }{
		{"format=tsv", "a\tb\n\\", `a\tb\n\\`},
		{"format=csv", `\.`, `"\."`},
		{"format=csv", "", `""`},
		{"format=csv separator=;", "a,b", "a,b"},
	} {
		body, err := optest.Do(t, stdout.New(io.Discard), optest.Op(t, `a: "{v}"`, strings.Fields(c.settings)...), c.text)
		require.NoError(t, err)
		assert.Equal(t, c.want, body)
	}
}

func TestAnAbandonedRunLeavesTheOldFile(t *testing.T) {
	path, d := filepath.Join(t.TempDir(), "out.txt"), stdout.New(io.Discard)
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	d, end := d.(driver.RunStarter).StartRun()
	_, err := optest.Do(t, d, optest.Op(t, "stmt: new", "filename="+path), "")
	require.NoError(t, err)
	require.ErrorContains(t, end(false), "out.txt.partial")
	for name, want := range map[string]string{path: "old", path + ".partial": "new\n"} {
		got, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}

func TestAFileHasOneHeader(t *testing.T) {
	d, settings := stdout.New(io.Discard).(driver.Checker), []string{"format=csv", "header=true", "filename=" + filepath.Join(t.TempDir(), "a.csv")}
	require.NoError(t, d.Check(optest.Op(t, "a: 1", settings...)))
	require.NoError(t, d.Check(optest.Op(t, "a: 2", settings...)))
	require.ErrorContains(t, d.Check(optest.Op(t, "b: 1", settings...)), "two headers (a, then b)")
}

func TestSilentOpStillHasItsTextAsBody(t *testing.T) {
	var out strings.Builder
	body, err := optest.Do(t, stdout.New(&out), optest.Op(t, `other: x, stmt: "id {v}"`, "stdout=silent"), uint64(1<<64-1))
	require.NoError(t, err)
	assert.Equal(t, "id 18446744073709551615", body)
	assert.Empty(t, out.String())
}

func TestValuesThatTextCannotHold(t *testing.T) {
	d := stdout.New(io.Discard)
	for _, v := range []any{nil, []float32{1, 2}} {
		_, err := optest.Do(t, d, optest.Op(t, `stmt: "a {v}"`), v)
		_ = optest.Failure(t, err, "BindError")
	}
	body, err := optest.Do(t, d, optest.Op(t, `whole: "{v}"`, "format=json"), []int32{1, 2})
	require.NoError(t, err)
	assert.JSONEq(t, `{"whole":[1,2]}`, body)
}

func TestFibersWriteWholeLinesAndOneHeader(t *testing.T) {
	var out strings.Builder
	d, op := stdout.New(&out), optest.Op(t, `a: "{v}", b: "{v}"`, "format=csv", "header=true")
	var fibers sync.WaitGroup
	for range 4 {
		s, args := optest.Open(t, d, op), optest.Args(t, op, "some text")
		fibers.Go(func() {
			for range 2000 {
				_, err := s.Do(t.Context(), 0, args)
				assert.NoError(t, err)
			}
			assert.NoError(t, s.Close())
		})
	}
	fibers.Wait()
	assert.Equal(t, "a,b\n"+strings.Repeat("some text,some text\n", 8000), out.String())
}

func TestSlowPhaseIsFlushedAndLostOutputReported(t *testing.T) {
	r, w := io.Pipe()
	d, op := stdout.New(w), optest.Op(t, "stmt: hi")
	s := optest.Open(t, d, op)
	_, err := s.Do(t.Context(), 0, nil)
	require.NoError(t, err)
	line, err := bufio.NewReader(r).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "hi\n", line)

	require.NoError(t, r.Close())
	_, _ = s.Do(t.Context(), 0, nil)
	require.ErrorIs(t, s.Close(), io.ErrClosedPipe)
	_, err = s.Do(t.Context(), 0, nil)
	_ = optest.Failure(t, err, "WriteError")
}

func TestFileIsTruncatedOncePerRun(t *testing.T) {
	path, d := filepath.Join(t.TempDir(), "new", "out.txt"), stdout.New(io.Discard)
	for range 2 {
		for _, phase := range []string{"a", "b"} {
			_, err := optest.Do(t, d, optest.Op(t, `stmt: "{v}"`, "filename="+path), phase)
			require.NoError(t, err)
		}
		require.NoError(t, d.(io.Closer).Close())
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, "a\nb\n", string(got))
	}
}

func TestCheck(t *testing.T) {
	for setting, want := range map[string]string{
		"fromat=csv": "did you mean 'format'?", "format=xml": "there are: stmt, json", "header=maybe": "must be true or false",
		"filename=a.csv.gz": "plain text",
	} {
		var fault *driver.FieldError
		require.ErrorAs(t, stdout.New(io.Discard).(driver.Checker).Check(optest.Op(t, "stmt: x", setting)), &fault)
		assert.ErrorContains(t, fault, want)
	}
}

func TestDoAllocatesNothing(t *testing.T) {
	for _, format := range []string{"stmt", "json", "csv", "tsv", "readout"} {
		for _, v := range []any{uint64(1 << 40), 1.5, true, "a,\"b\"\n", []byte{1, 2}} {
			op := optest.Op(t, `a: "{v}", b: "{n} {v}", c: {d: "{v}"}`, "format="+format)
			s, args, ctx := optest.Open(t, stdout.New(io.Discard), op), optest.Args(t, op, v), t.Context()
			var err error
			assert.Zero(t, testing.AllocsPerRun(200, func() { _, err = s.Do(ctx, 0, args) }), "%s of %T", format, v)
			require.NoError(t, err)
		}
	}
}

func TestTwoRunsCannotWriteOneFileAtOnce(t *testing.T) {
	path, d := filepath.Join(t.TempDir(), "out.txt"), stdout.New(io.Discard).(driver.RunStarter)
	op := optest.Op(t, "stmt: first", "filename="+path)
	first, endFirst := d.StartRun()
	_, err := optest.Do(t, first, op, "")
	require.NoError(t, err)

	second, endSecond := d.StartRun()
	_, err = second.Open(t.Context(), []*workload.Op{op})
	require.ErrorContains(t, err, "another run is writing")
	require.NoError(t, endSecond(false))
	require.NoError(t, endFirst(true))
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "first\n", string(got))
}
