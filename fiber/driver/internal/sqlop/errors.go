package sqlop

import (
	"errors"

	"github.com/pdrun/pdrun/fiber/driver"
)

// These come of SQL that a wire has pasted or a procedure holds, since a check refuses the same when it is written out.
var (
	ErrLeftOpen = &driver.Error{Name: "BindError", Err: errors.New("the SQL left a transaction open, which was rolled back; " +
		"list the statements under 'transaction:' in one op")}
	ErrEnded = &driver.Error{Name: "BindError", Err: errors.New("the SQL ended the transaction that it is a part of")}
)
