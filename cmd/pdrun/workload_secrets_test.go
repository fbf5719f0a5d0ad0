package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

const hiddenText = "s3same"

func TestNoOutputShowsASecret(t *testing.T) {
	t.Setenv("K", hiddenText)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.URL.Path, http.StatusForbidden)
	}))
	defer server.Close()
	const op = "ops: {a: {adapter: http, uri: '/{v}'}}"
	for _, c := range []struct{ source, arg string }{
		{"bindings: v := env(\"K\")\n" + op, ""},
		{"params: {name: K}\nbindings: v := env_or(name, \"\")\n" + op, ""},
		{"params: {db_pass: s3same}\nbindings: v := db_pass\n" + op, ""},
		{"params: {db_pwd2: x}\nbindings: v := db_pwd2\n" + op, "db_pwd2={a}s3same"},
		{"bindings: |\n  api_key := \"s3same\"\n  v := api_key\n" + op, ""},
		{"phases: {p: {for_each: 'api_key in s3same, b', bindings: v := api_key, " + op + "}}", ""},
		{"params: {all: [s3same, b]}\nphases: {p: {for_each: 'api_key in {all}', bindings: v := api_key, " + op + "}}", ""},
		{"phases: {p: {bindings: v := token, " + op + "}}\nscenarios: {default: [{set: {token: 's3same'}, phases: [p]}]}", ""},
		{"bindings: v := 1\n" + op, "dsn=host=h password = s3same"},
	} {
		dir := t.TempDir()
		args := []string{"run", tempFile(t, "w.yaml", c.source), "base_url=" + server.URL}
		if c.arg != "" {
			args = append(args, c.arg)
		}
		dry := pdrun(t, "", append(args, "--dry-run")...)
		run := pdrun(t, "", append(args, "--trace", "--report", filepath.Join(dir, "r.json"), "--report", filepath.Join(dir, "r.html"))...)
		assert.Contains(t, run.stderr, "replay:", c.source)
		assert.Contains(t, run.stderr, "***", c.source)
		all := dry.stdout + dry.stderr + run.stderr + contents(t, filepath.Join(dir, "r.json")) + contents(t, filepath.Join(dir, "r.html"))
		assert.NotContains(t, all, hiddenText, c.source)
	}
}

func TestNoFaultShowsASecret(t *testing.T) {
	t.Setenv("K", hiddenText)
	for _, source := range []string{
		"ops: x\nparams:\n  a: 1\n  password: @s3same", "ops: x\nparams:\n  password: s3same: x", "params: {db_pass: \"s3same}\nops: x",
		"params: {password: *s3same}", "params:\n  password: !s3same x", "params:\n  password: {s3same}", "params: {password: s3same\xff}",
		"params: {dsn: 'postgres://u:s3same@h/db' x}", "params: {password: 's3same''s', unused: 1}\nops: '{password}'",
		"params: {dsn: host=h password = s3same, unused: 1}\nops: x", "params: {dsn: 'postgres://u:a/s3same@h:x/db', unused: 1}\nops: x",
		"bindings: n := env(\"K\") as u64\nops: '{n}'", "phases: {p: {for_each: 'api_key in s3same, b', cylces: 1, ops: x}}",
	} {
		got := onWorkload(t, "check", source, "")
		assert.Equal(t, statusFailure, got.status, source)
		assert.NotContains(t, got.stderr, hiddenText)
	}
	for _, arg := range []string{"postgres://u:s3same@h/db", "postgres://u:s3same@h/db?sslmode=disable"} {
		assert.NotContains(t, onWorkload(t, "check", "ops: x", arg).stderr, hiddenText)
	}
}
