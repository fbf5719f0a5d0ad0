package stanza_test

import (
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// An error in a part points into the document that holds it.
func Example() {
	const text = "bindings: 'id := cycle'\nif: id > limit"
	_, err := kernel.Compile("input cycle: u64", link.WithStanza(stanza.Program{
		Document: stanza.Document{Name: "w.yaml", Text: text},
		Parts: []stanza.Part{
			{Kind: stanza.Statements, Text: "id := cycle", Offset: strings.Index(text, "id :=")},
			{Kind: stanza.Condition, Name: "if", Text: "id > limit", Offset: strings.Index(text, "id >")},
		},
	}))
	place, _, _ := strings.Cut(err.Error(), "\n")
	fmt.Println(place)
	// Output: w.yaml:2:10: unknown wire: 'limit'
}
