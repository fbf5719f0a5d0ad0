package pgtest_test

import (
	"fmt"
	"os"
	"testing"

	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgtest"
)

// TestMain skips for the example, which cannot do so itself.
func TestMain(m *testing.M) {
	if _, err := pgtest.Program("initdb"); err != nil && os.Getenv("CI") != "true" {
		fmt.Println("skipped:", err)
		return
	}
	goleak.VerifyTestMain(m)
}
