package files

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/jsontext"
)

// maxSteps is the limit on the steps of a path.
const maxSteps = 128

// jsonValue is compact JSON, and the number of the record that it is in.
type jsonValue struct {
	row  int
	text string
}

// branch is what one path reaches in all the records, so that many paths cost no more than one walk of the file.
type branch struct {
	values   []jsonValue
	children map[string]*branch
}

// split gives the branches beneath, by key or index.
func (b *branch) split() map[string]*branch {
	if b.children != nil {
		return b.children
	}
	b.children = map[string]*branch{}
	add := func(step string, row int, text string) {
		child := b.children[step]
		if child == nil {
			child = &branch{}
			b.children[step] = child
		}
		child.values = append(child.values, jsonValue{row, text})
	}
	for _, v := range b.values {
		for key, member := range jsontext.Members(v.text) {
			add(plain(key), v.row, member)
		}
		i := 0
		for element := range jsontext.Elements(v.text) {
			add(strconv.Itoa(i), v.row, element)
			i++
		}
	}
	return b.children
}

// follow gives what a path reaches in each record, or "" where it reaches nothing.
func (f *jsonLines) follow(path string) ([]string, error) {
	if strings.Count(path, ".") >= maxSteps {
		return nil, fmt.Errorf("the path passes the limit of %d steps", maxSteps)
	}
	steps := stepsOf(path)
	f.mu.Lock()
	defer f.mu.Unlock()
	found := make([]string, len(f.lines))
	if f.root.collect(steps, found) {
		return found, nil
	}
	b, depth := &f.root, 0
	for b.split()[steps[depth]] != nil {
		b, depth = b.children[steps[depth]], depth+1
	}
	place, keys := "the records have", slices.Sorted(maps.Keys(b.children))
	if depth > 0 {
		place = "'" + strings.Join(steps[:depth], ".") + "' has"
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("no line has the path '%s'; %s no keys", path, place)
	}
	return nil, fmt.Errorf("no line has the path '%s'; %s %s", path, place, choices(steps[depth], keys))
}

// stepsOf splits a path at each dot that has no backslash before it.
func stepsOf(path string) (steps []string) {
	for step := range strings.SplitSeq(path, ".") {
		if last := len(steps) - 1; last >= 0 && strings.HasSuffix(steps[last], `\`) {
			steps[last] = strings.TrimSuffix(steps[last], `\`) + "." + step
		} else {
			steps = append(steps, step)
		}
	}
	return steps
}

// collect fills the empty places of found, and reports whether the steps lead anywhere. Several steps may spell one key
// that has dots in it; the shortest key comes first.
func (b *branch) collect(steps, found []string) (reached bool) {
	if len(steps) == 0 {
		for _, v := range b.values {
			if found[v.row] == "" {
				found[v.row] = v.text
			}
		}
		return true
	}
	for i := range steps {
		if child := b.split()[strings.Join(steps[:i+1], ".")]; child != nil && child.collect(steps[i+1:], found) {
			reached = true
		}
	}
	return reached
}
