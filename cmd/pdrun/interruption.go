package main

import "fmt"

// interruption is the error of a command that a signal cut short. Its zero value is one that wrote nothing.
type interruption struct {
	written, next, left uint64
	toFile, sharded     bool
}

func (i interruption) Error() string {
	if i.left == 0 {
		return "interrupted"
	}
	text := fmt.Sprintf("interrupted after %d rows; continue with --start %d --cycles %d", i.written, i.next, i.left)
	if i.sharded {
		text += " in place of --shard"
	}
	if i.toFile {
		text += " and another --out file"
	}
	return text
}
