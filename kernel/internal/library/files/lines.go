package files

import (
	"iter"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// lineList is some lines of a file.
type lineList struct {
	lines []string
	size  int
}

// Size is the bytes of the file's text.
func (l *lineList) Size() int { return l.size }

func (l *lineList) pick() (fn.Body, error) {
	return pick(len(l.lines), func(i int) string { return l.lines[i] })
}

func fileLineAt(c *call) (fn.Body, error) {
	list, err := load(c, "lines", func(text string) (*lineList, error) {
		list := &lineList{size: len(text)}
		for _, line := range lines(text) {
			list.lines = append(list.lines, line)
		}
		// Blank lines at the end cannot be seen in an editor, so they are not meant as entries.
		for len(list.lines) > 0 && isBlank(list.lines[len(list.lines)-1]) {
			list.lines = list.lines[:len(list.lines)-1]
		}
		return list, nil
	})
	if err != nil {
		return fn.Body{}, err
	}
	return list.pick()
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

// lines yields each line without its end, numbered from 1.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		n := 0
		for line := range strings.Lines(text) {
			if n++; !yield(n, strings.TrimSuffix(line, "\n")) {
				return
			}
		}
	}
}
