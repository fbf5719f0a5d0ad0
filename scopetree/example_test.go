package scopetree_test

import (
	"fmt"
	"log"

	"github.com/pdrun/pdrun/scopetree"
)

// A child reads what its parent would give at that moment, and writes a shared wire through Commit.
func Example() {
	root, err := scopetree.NewRoot(map[string]any{"price": 3})
	if err != nil {
		log.Fatal(err)
	}
	shop, err := root.Child("shop", "shared sold := 0\nincome := sold * price")
	if err != nil {
		log.Fatal(err)
	}
	sale, err := shop.Child("sale", "sold := sold + 2")
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		if err := sale.Commit(); err != nil {
			log.Fatal(err)
		}
		fmt.Println(sale.Pull("income"))
	}
	// Output:
	// 6 <nil>
	// 12 <nil>
}
