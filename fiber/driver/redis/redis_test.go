package redis_test

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/drivertest"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/fiber/driver/redis"
	"github.com/pdrun/pdrun/fiber/driver/redis/redistest"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// do performs one op on a connection of its own, with v in each {v}.
func do(t *testing.T, url, fields string, v any, settings ...string) (string, error) {
	t.Helper()
	return optest.Do(t, redis.New(), optest.Op(t, fields, append(settings, "url="+url)...), v)
}

func ask(t *testing.T, url, command string) string {
	t.Helper()
	body, err := do(t, url, "command: "+command, nil)
	require.NoError(t, err, command)
	return body
}

// figure reads a number from INFO.
func figure(t *testing.T, url, name string) int {
	t.Helper()
	m := regexp.MustCompile(name + `(\d+)`).FindStringSubmatch(ask(t, url, "[INFO, all]"))
	require.NotNil(t, m, name)
	n, err := strconv.Atoi(m[1])
	require.NoError(t, err)
	return n
}

func TestConformance(t *testing.T) {
	s := redistest.New(t)
	for _, url := range []string{s.URL, fmt.Sprint("rediss://127.0.0.1:", s.TLSPort)} {
		require.NoError(t, drivertest.Check(t.Context(), drivertest.Config{
			Driver: redis.New(), Settings: map[string]string{"url": url, "ca_file": s.CertFile}, Echoes: true,
			Op:     `{pipeline: [[RPUSH, got, "{token}"], [ECHO, "{token}"]]}`,
			SlowOp: `{command: [BLPOP, never, 0]}`, FailingOp: `{command: [NOSUCH]}`,
			Unreachable: map[string]string{"url": "redis://" + optest.DownServer(t)},
			Received: func() ([]string, error) {
				return regexp.MustCompile(`\w+`).FindAllString(ask(t, s.URL, "[LRANGE, got, 0, -1]"), -1), nil
			},
			Connections: func() (int, error) { return figure(t, s.URL, "connected_clients:") - 1, nil },
		}))
	}
}

func valueOf(t *testing.T, expr string) kernel.Value {
	t.Helper()
	program, err := kernel.Compile("v := " + expr)
	require.NoError(t, err)
	state, err := program.NewState()
	require.NoError(t, err)
	v, err := state.Pull("v")
	require.NoError(t, err)
	return v
}

func TestArguments(t *testing.T) {
	url := redistest.New(t).URL
	for _, c := range []struct {
		value any
		want  string
	}{
		{"a b\r\nFLUSHALL\r\n\x00é", "a b\r\nFLUSHALL\r\n\x00é"}, {"", ""}, {uint64(1<<64 - 1), "18446744073709551615"}, {int8(-3), "-3"},
		{new(big.Int).Lsh(big.NewInt(1), 100), "1267650600228229401496703205376"}, {0.1, "0.1"}, {true, "true"},
		{[]byte{0, 0xff, '\n'}, "\x00\xff\n"}, {[]float32{1, -2}, "\x00\x00\x80\x3f\x00\x00\x00\xc0"},
		{[]float64{1}, "\x00\x00\x00\x00\x00\x00\xf0\x3f"}, {[]int32{1, 2}, "[1,2]"}, {[]string{"a", "b"}, `["a","b"]`},
		{time.Date(2024, 2, 29, 1, 2, 3, 0, time.UTC), "2024-02-29T01:02:03.000Z"},
		{valueOf(t, `"-0.50" as decimal(12,2)`), "-0.50"}, {valueOf(t, `"1969-02-28" as date`), "1969-02-28"},
		{valueOf(t, `"00112233-4455-6677-8899-AABBCCDDEEFF" as uuid`), "00112233-4455-6677-8899-aabbccddeeff"},
	} {
		body, err := do(t, url, `command: [ECHO, "{v}"], binary: true`, c.value)
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprintf(`"%x"`, c.want), body, "%v", c.value)
	}
	body, err := do(t, url, `pipeline: [[ECHO, "k {v} {n}"], [ECHO, {a: ["{v}", 1.50]}], [ECHO, 007]]`, `"`)
	require.NoError(t, err)
	assert.JSONEq(t, `["k \" -9223372036854775808", "{\"a\":[\"\\\"\",1.50]}", "007"]`, body)

	for _, argument := range []string{`"{v}"`, `"k:{v}"`, `["{v}"]`} {
		_, err = do(t, url, `pipeline: [[SET, a, 1], [SET, b, `+argument+`]]`, nil)
		require.Error(t, optest.Failure(t, err, "BindError").Err)
	}
	assert.Equal(t, "0", ask(t, url, "[DBSIZE]"))
}

func TestReplies(t *testing.T) {
	url := redistest.New(t, "--enable-debug-command", "yes").URL
	ask(t, url, "[HSET, h, b, 1, a, 2]")
	for command, want := range map[string]string{
		"[GET, none]": "null", "[PING]": `"PONG"`, "[DECRBY, n, 9223372036854775807]": "-9223372036854775807",
		"[MGET, none, none]": "[null,null]", "[HGETALL, h]": `{"b":"1","a":"2"}`, "[KEYS, none]": "[]", "[ZADD, z, INCR, -inf, a]": `"-inf"`,
		"[BLPOP, none, 0.01]": "null", "[DEBUG, PROTOCOL, double]": "3.141", "[DEBUG, PROTOCOL, set]": "[0,1,2]",
		"[DEBUG, PROTOCOL, bignum]":   "1234567999999999999999999999999999999",
		"[DEBUG, PROTOCOL, map]":      `{"0":false,"1":true,"2":false}`,
		"[DEBUG, PROTOCOL, attrib]":   `"Some real reply following the attribute"`,
		"[DEBUG, PROTOCOL, verbatim]": `"This is a verbatim\nstring"`,
	} {
		if got := ask(t, url, command); strings.Contains(command, "double") {
			assert.Contains(t, got, want)
		} else {
			assert.Equal(t, want, got, command)
		}
	}
	body, err := do(t, url+"?protocol=2", "pipeline: [[HGETALL, h], [GET, none], [BLPOP, none, 0.01]]", nil)
	require.NoError(t, err)
	assert.JSONEq(t, `[["b","1","a","2"],null,null]`, body)
	assert.Equal(t, "0", ask(t, url+"/3", "[DBSIZE]"))
}

func TestErrors(t *testing.T) {
	url := redistest.New(t).URL
	ask(t, url, "[SET, text, x]")
	for fields, want := range map[string]string{
		"command: [LPUSH, text, a]":                                                      "WRONGTYPE: Operation against",
		"pipeline: [[PING], [INCR, text], [LPUSH, text, a]]":                             "ERR: command 2 of the pipeline, INCR: value is not",
		"pipeline: [[MULTI], [PING], [LPUSH, text, a], [EXEC]]":                          "WRONGTYPE: command 4 of the pipeline, EXEC",
		"pipeline: [[MULTI], [GET], [EXEC]]":                                             "ERR: command 2 of the pipeline, GET: wrong number",
		`command: [EVAL, "return redis.error_reply('MINE 7')", 0]`:                       "ERR: MINE 7",
		`command: [EVAL, "return redis.error_reply('MOVED 1 a:1')", 0]`:                  "MOVED: 1 a:1; the redis adapter talks to one server",
		`command: [EVAL, "return string.rep('x', 2000)", 0]`:                             "BodyTooLarge: the reply is too large: 'max_body' is 1000 bytes",
		`pipeline: [[PING], [EVAL, "return string.rep('x', 200000)", 0]]`:                "BodyTooLarge",
		`command: [ECHO, "{v}"], capture: {got: $}`:                                      "CaptureError: the reply is not UTF-8",
		`pipeline: [[HSET, h, "{v}", a], [HGETALL, h]], binary: true, capture: {got: $}`: "CaptureError: a key of the reply is not UTF-8",
		`pipeline: [[MULTI], [EVAL, "return redis.error_reply('OOM x')", 0], [EXEC]]`:    "OOM",
	} {
		op := optest.Op(t, fields, "url="+url, "max_body=1000")
		s := optest.Open(t, redis.New(), op, optest.Op(t, "command: [GET, text]", "url="+url))
		_, err := s.Do(t.Context(), 0, optest.Args(t, op, []byte{0xff}))
		require.ErrorContains(t, err, want)
		name, _, _ := strings.Cut(want, ":")
		assert.False(t, optest.Failure(t, err, name).Retryable, fields)
		reply, err := s.Do(t.Context(), 1, nil)
		require.NoError(t, err, fields)
		assert.Equal(t, `"x"`, string(reply.Body), fields)
	}
}

func TestAnAttemptIsSentOnce(t *testing.T) {
	url := redistest.New(t).URL
	const busy = `[EVAL, "redis.call('INCR', 'sent'); return redis.error_reply('LOADING still')", 0]`
	var ops []*workload.Op
	for _, fields := range []string{
		"command: " + busy, "pipeline: [" + busy + ", [PING]]",
		"pipeline: [[INCR, sent], [CLIENT, KILL, TYPE, normal, SKIPME, 'no'], [PING]]", "command: [INCR, sent]",
	} {
		ops = append(ops, optest.Op(t, fields, "url="+url))
	}
	s := optest.Open(t, redis.New(), ops...)
	for i, name := range []string{"LOADING", "LOADING", "ConnectionError"} {
		_, err := s.Do(t.Context(), i, nil)
		assert.Equal(t, i == 0, optest.Failure(t, err, name).Retryable)
	}
	for _, want := range []string{"4", "5"} {
		reply, err := s.Do(t.Context(), 3, nil)
		require.NoError(t, err)
		assert.Equal(t, want, string(reply.Body))
		assert.EqualValues(t, 1, reply.Traffic.Connections)
		// A connection that is closed while it is idle costs no op.
		assert.Equal(t, "1", ask(t, url, "[CLIENT, KILL, TYPE, normal]"))
		time.Sleep(20 * time.Millisecond)
	}
	_, err := s.Do(t.Context(), 3, nil)
	require.NoError(t, err)
	reply, err := s.Do(t.Context(), 3, nil)
	require.NoError(t, err)
	assert.Equal(t, driver.Traffic{Sent: uint64(len("*2\r\n$4\r\nINCR\r\n$4\r\nsent\r\n")), Received: uint64(len(":7\r\n"))}, reply.Traffic)

	commands := regexp.MustCompile(`cmdstat_([\w|]+):`).FindAllStringSubmatch(ask(t, url, "[INFO, commandstats]"), -1)
	var names []string
	for _, m := range commands {
		names = append(names, m[1])
	}
	assert.ElementsMatch(t, []string{"hello", "ping", "eval", "incr", "client|kill"}, names)
	assert.Equal(t, 2, figure(t, url, "total_error_replies:"))
}

func TestOnlyAnIdempotentOpThatMayHaveRunIsRetried(t *testing.T) {
	url := redistest.New(t).URL
	for fields, want := range map[string]bool{
		"command: [incr, n]": false, "command: [SET, k, v, EX, 9]": true, `command: [SET, k, v, "{v}"]`: false, "command: [ZADD, z, INCR, 1, a]": false,
		"command: [LPOP, l]": false, "command: [EVAL, 'return 1', 0]": false, "command: [INCR, n], idempotent: true": true,
		"command: [DEL, k], idempotent: false": false, "pipeline: [[MULTI], [HSET, h, a, 1], [HGET, h, a], [EXEC]]": true,
		"pipeline: [[SET, k, v], [RPUSH, l, a]]": false, "pipeline: [[GET, k], [DEL, k]]": false,
	} {
		op := optest.Op(t, fields, "url="+url, "timeout=200ms")
		s := optest.Open(t, redis.New(), op)
		t.Run(fields, func(t *testing.T) {
			t.Parallel()
			ask(t, url, "[CLIENT, PAUSE, 60000, WRITE]")
			_, err := s.Do(t.Context(), 0, optest.Args(t, op, "nx"))
			assert.Equal(t, want, optest.Failure(t, err, "Timeout").Retryable)
		})
	}
	_, err := do(t, "redis://"+optest.DownServer(t), "command: [INCR, n]", nil)
	assert.True(t, optest.Failure(t, err, "ConnectionError").Retryable, "it was never sent")
}

func TestLoginAndTLS(t *testing.T) {
	s := redistest.New(t, "--requirepass", "p@ss/w0rd", "--tls-auth-clients", "yes", "--user", "ann", "on", ">hers", "+get", "~*")
	plain, secure := fmt.Sprint("127.0.0.1:", s.Port), fmt.Sprint("rediss://:p%40ss%2Fw0rd@127.0.0.1:", s.TLSPort)
	assert.Equal(t, "null", ask(t, "redis://ann:hers@"+plain, "[GET, a]"))
	for url, name := range map[string]string{
		"redis://" + plain: "NOAUTH", "redis://:wrong@" + plain: "WRONGPASS", "redis://ann:hers@" + plain: "NOPERM",
		"redis://:p%40ss%2Fw0rd@" + plain + "/99": "ERR", secure: "ConnectionError",
	} {
		_, err := do(t, url, "command: [DBSIZE]", nil)
		assert.False(t, optest.Failure(t, err, name).Retryable, url)
	}
	_, err := do(t, secure, "command: [DBSIZE]", nil, "ca_file="+s.CertFile)
	require.Error(t, optest.Failure(t, err, "ConnectionError").Err)
	for _, trust := range []string{"ca_file=" + s.CertFile, "insecure=true"} {
		_, err = do(t, secure, "command: [DBSIZE]", nil, trust, "cert_file="+s.CertFile, "key_file="+s.KeyFile)
		require.NoError(t, err)
	}
}

func TestURLs(t *testing.T) {
	secrets := driver.DeclarationOf(redis.New()).Secrets
	assert.Equal(t, []string{"a%2Fb@c", "a/b@c"}, secrets("url", "rediss://ann:a%2Fb@c@host:1/2"))
	assert.Empty(t, secrets("url", "redis://host"))
	for _, url := range []string{
		"redis://:hunter2/x@host", "redis://:1#hunter2@host", "redis://:hunter2%@host", ":hunter2@host:6379", "redis://hunter2@host",
		"redis://host?password=hunter2", "redis://:hunter2@host?max_retries=3", "redis://:hunter2@",
	} {
		err := driver.Check(redis.New(), optest.Op(t, "command: [PING]", "url="+url))
		require.ErrorContains(t, err, "'url'", url)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Equal(t, []string{url}, secrets("url", url))
	}
	var missing *driver.MissingSettingError
	require.ErrorAs(t, driver.Check(redis.New(), optest.Op(t, "command: [PING]")), &missing)
}

func TestRefusals(t *testing.T) {
	for fields, want := range map[string]string{
		"command: [select, 1]": "SELECT cannot be sent", "command: [SUBSCRIBE, a]": "exactly one reply", "command: [MONITOR]": "exactly one reply",
		"command: [Client, reply, 'off']": "CLIENT REPLY cannot", "pipeline: [[WATCH, a]]": "WATCH cannot", "command: [AUTH, a]": "in 'url'",
		"command: [MULTI]": "has no EXEC", "command: [EXEC]": "out of place", "pipeline: [[MULTI], [MULTI], [EXEC]]": "out of place",
		`command: ["{v}", a]`: "no wires", `command: [CLIENT, "{v}"]`: "no wires", "command: [GET a]": "one word", "command: GET a": "must be a list",
		"command: []": "must be a list", "pipeline: [GET, a]": "a list of commands", "command: [SET, a, null]": "cannot be null",
		"command: [PING], pipeline: [[PING]]": "either", "command: [PING], binary: maybe": "true or false", "stmt: PING": "unknown",
	} {
		require.ErrorContains(t, driver.Check(redis.New(), optest.Op(t, fields)), want, fields)
	}
}
