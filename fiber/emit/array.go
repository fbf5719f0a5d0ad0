package emit

import "io"

// JSON has one array, with an object for each row on a line of its own. It is closed however the run ends.
func JSON() Format { return array{objects(",\n{", "")} }

// array is a format whose rows each start with a comma, so that a fiber need not know which is the first.
type array struct{ Format }

const arrayStart = "["

func arrayEnd(empty bool) string {
	if empty {
		return arrayStart + "]\n"
	}
	return "\n]\n"
}

// Enclose lets several runs write one document to w. Each writes in the format rows to out, and closing out ends the
// document, but not w. Only [JSON] has anything to end.
func Enclose(f Format, w io.Writer) (rows Format, out io.WriteCloser) {
	if a, ok := f.(array); ok {
		return a.Format, &brackets{w: w}
	}
	return f, unenclosed{w}
}

type unenclosed struct{ io.Writer }

func (unenclosed) Close() error { return nil }

// brackets writes the start of an array in place of the first comma.
type brackets struct {
	w       io.Writer
	started bool
}

func (b *brackets) Write(p []byte) (int, error) {
	if b.started || len(p) == 0 {
		return b.w.Write(p)
	}
	b.started = true
	return b.w.Write(append([]byte(arrayStart), p[1:]...))
}

func (b *brackets) Close() error {
	_, err := io.WriteString(b.w, arrayEnd(!b.started))
	return err
}
