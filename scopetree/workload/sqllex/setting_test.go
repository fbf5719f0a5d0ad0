package sqllex_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

func TestLeavesSetting(t *testing.T) {
	for sql, want := range map[string]bool{
		"/* tune */ set a = ';'; SET b = 2;": true, "CREATE TABLE t (a int); SET a = 1": true, "USE shop": true,
		"SELECT set_config('a', '1', false)": true, "SET @@session.a = 1": true, "SET local_a = 1": true,
		"SET a = 1; SELECT 1; SET a = DEFAULT": false, "UPDATE t SET a = 1": false, "SET LOCAL a = 1": false,
		"SET GLOBAL a = 1": false, "SET @@global.a = 1": false, "SET STATEMENT a = 1 FOR SELECT 1": false, "": false,
	} {
		assert.Equal(t, want, sqllex.MySQL().LeavesSetting(sql), sql)
	}
}
