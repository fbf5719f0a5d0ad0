package main

import (
	"io"
	"os"
)

// outFile is the file that --out names. It is created by the first write, which comes only once the run is known
// to be valid, so a mistake in the command or the program never costs an existing file.
type outFile struct {
	path string
	file *os.File
}

func (o *outFile) Write(p []byte) (int, error) {
	if err := o.create(); err != nil {
		return 0, err
	}
	return o.file.Write(p)
}

func (o *outFile) create() (err error) {
	if o.file == nil {
		// Not os.Create: a named pipe that is open for reading too never sees its reader leave.
		o.file, err = os.OpenFile(o.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	}
	return err
}

// writeFile lets write fill the file at path. A write that succeeds with nothing to say leaves an empty file.
func writeFile(path string, write func(io.Writer) error) error {
	out := outFile{path: path}
	err := write(&out)
	if err == nil {
		err = out.create()
	}
	if out.file != nil {
		// Some file systems report a full disk only now. That outranks an interrupt, whose count would be wrong.
		if closeErr := out.file.Close(); closeErr != nil {
			return closeErr
		}
	}
	return err
}
