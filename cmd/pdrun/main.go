// Command pdrun runs programs in the Polydat language. See docs/cli.md.
package main

import "os"

func main() {
	os.Exit(execute(watchSignals(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
