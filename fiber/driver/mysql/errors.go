package mysql

import (
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
)

// SQLSTATE codes.
const (
	cannotConnect     = "08001"
	connectionFailure = "08006"
	serialization     = "40001"
	generalError      = "HY000"
)

// The server's numbers of errors.
const (
	recordChanged      = 1020
	tooManyConnections = 1040
	notReady           = 1047
	shuttingDown       = 1053
	syntaxError        = 1064
	tooManyOfUser      = 1203
	lockWaitTimeout    = 1205
	cannotPrepare      = 1295
	noSuchSavepoint    = 1305
	interrupted        = 1317
	tooManyPrepared    = 1461
	needsPreparing     = 1615
	connectionKilled   = 1927
	mariaDBTimeout     = 1969
	mySQLTimeout       = 3024
	idleTooLong        = 4031
)

var (
	nearParameter = regexp.MustCompile(`near '(?:\?|(?:CAST)?\(\? AS )`)
	errNoReply    = errors.New("the server did not finish in time")
)

func serverError(err error) (*mysql.MySQLError, bool) { return errors.AsType[*mysql.MySQLError](err) }

// errorNumber is 0 unless the server sent the error.
func errorNumber(err error) uint16 {
	if e, ok := serverError(err); ok {
		return e.Number
	}
	return 0
}

// isCutShort reports whether the client gave up on a statement that the server may still be running.
func isCutShort(err error) bool {
	return errors.Is(err, fail.ErrTooLarge) || errors.Is(err, os.ErrDeadlineExceeded)
}

// keepsConnection reports whether a connection is sure to be fit for use after an error.
func keepsConnection(err error) bool {
	if _, own := errors.AsType[*driver.Error](err); own {
		return true
	}
	return !slices.Contains([]uint16{0, connectionKilled, idleTooLong}, errorNumber(err))
}

// classify names an error. Lost is the code for a fault of the network.
func (c *connection) classify(ctx context.Context, err error, lost string) error {
	if e, ok := errors.AsType[*driver.Error](err); ok {
		return e
	}
	masked := fail.Masked(err, c.config.Passwd)
	switch e, answered := serverError(err); {
	case answered && e.Number == interrupted && c.killed:
		return fail.Timeout(errNoReply)
	case answered:
		return classifyAnswer(e, masked)
	case ctx.Err() != nil:
		return fail.Cancelled(ctx)
	case !time.Now().Before(c.deadline) || errors.Is(err, context.DeadlineExceeded):
		return fail.Timeout(errNoReply)
	case errors.Is(err, mysql.ErrPktTooLarge):
		return fail.Bind(errors.New("the statement is larger than the server's max_allowed_packet"))
	case strings.HasSuffix(err.Error(), "' is not registered"): // The library has no type for this.
		return fail.Bind(errors.New("the server asked for a local file, and gets none: load rows with 'copy'"))
	default:
		return &driver.Error{Name: "SQLState" + lost, Retryable: true, Err: masked}
	}
}

func classifyAnswer(e *mysql.MySQLError, masked error) error {
	if e.Number == mariaDBTimeout || e.Number == mySQLTimeout {
		return fail.Timeout(masked)
	}
	state := string(e.SQLState[:])
	name := "SQLState" + state
	if state == generalError || e.SQLState == [5]byte{} { // Hundreds of errors share that code.
		name = "MySQL" + strconv.Itoa(int(e.Number))
	}
	conflict := state == serialization || e.Number == lockWaitTimeout || e.Number == recordChanged
	passing := []uint16{tooManyConnections, tooManyOfUser, notReady, shuttingDown, connectionKilled, idleTooLong, needsPreparing}
	return &driver.Error{Name: name, Retryable: conflict || slices.Contains(passing, e.Number), Conflict: conflict, Err: masked}
}
