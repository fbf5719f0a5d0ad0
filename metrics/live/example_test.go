package live_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/metrics/live"
)

func Example() {
	rt, err := actors.Start(nil)
	if err != nil {
		panic(err)
	}
	defer rt.Close()
	shop, err := rt.Root().Child("shop", "extern visits: u64 = 100")
	if err != nil {
		panic(err)
	}
	page, err := live.New(rt, live.Options{Token: "sesame"})
	if err != nil {
		panic(err)
	}
	defer page.Close()
	mux := http.NewServeMux()
	mux.Handle("/pdrun/", http.StripPrefix("/pdrun", page))

	request := httptest.NewRequest(http.MethodPut, "http://localhost/pdrun/wires/visits", strings.NewReader("2.5K"))
	request.Header.Set("Authorization", "Bearer sesame")
	mux.ServeHTTP(httptest.NewRecorder(), request)
	fmt.Println(shop.Pull("visits"))
	// Output: 2500 <nil>
}
