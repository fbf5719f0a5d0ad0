package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// unroll is the size of a block in package simd.
const unroll = 8

var columnPattern = regexp.MustCompile(`\$(\w+)`)

func names(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func (k kernel) slices() []string { return append([]string{"dst"}, names(k.columns)...) }

// form names one of the two implementations.
func (k kernel) form(suffix string) string {
	if k.name == strings.ToUpper(k.name) {
		return strings.ToLower(k.name) + suffix
	}
	return strings.ToLower(k.name[:1]) + k.name[1:] + suffix
}

func (k kernel) params() string {
	params := strings.Join(k.slices(), ", ") + " []uint64"
	if k.scalars != "" {
		params += ", " + k.scalars + " uint64"
	}
	return params
}

func (k kernel) call(suffix, reslice string) string {
	args := k.slices()
	for i := range args {
		args[i] += reslice
	}
	return k.form(suffix) + "(" + strings.Join(slices.Concat(args, names(k.scalars)), ", ") + ")"
}

func (k kernel) entry(body string) string {
	return fmt.Sprintf("// %s sets dst to %s.\nfunc %[1]s(%[3]s) {%s}\n", k.name, k.doc, k.params(), body)
}

func (k kernel) portableEntry() string { return k.entry(k.call("Go", "")) }

// amd64Entry reslices every column, so that one too short panics here and never reaches the assembly.
func (k kernel) amd64Entry() string {
	return k.entry(fmt.Sprintf("\nif !cpu.X86.HasAVX2 {\n%s\nreturn\n}\nn := Padded(len(dst))\n%s\n",
		k.call("Go", ""), k.call("AVX2", "[:n]")))
}

func (k kernel) unrolled() string {
	var b strings.Builder
	fmt.Fprintf(&b, "func %s(%s) {\nn := Padded(len(dst))\ndsts := blocks(dst, n)\n", k.form("Go"), k.params())
	for _, c := range names(k.columns) {
		fmt.Fprintf(&b, "%ss := blocks(%[1]s, n)[:len(dsts)]\n", c)
	}
	fmt.Fprintf(&b, "for i := range dsts {\n%s := &%ss[i]\n", strings.Join(k.slices(), ", "), strings.Join(k.slices(), "s[i], &"))
	for j := range unroll {
		row := columnPattern.ReplaceAllString(k.row, fmt.Sprintf("${1}[%d]", j))
		fmt.Fprintf(&b, "dst[%d] = %s\n", j, strings.ReplaceAll(row, "#", fmt.Sprintf("%d*i+%d", unroll, j)))
	}
	return b.String() + "}\n}\n"
}

// testRow lists the kernel for the test that holds the two forms together.
func (k kernel) testRow() string { return fmt.Sprintf("{%q, %[1]s, %s},", k.name, k.form("Go")) }
