package cql

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const (
	defaultTimeout  = 30 * time.Second
	defaultPageSize = 5000
	// maxTimeout bounds one that a wire gives, which is not known when the connections are made.
	maxTimeout = 24 * time.Hour
)

// optionNames are settings that an op may also have as fields. Of those that give the timeout, a later one wins.
func optionNames() []string {
	return []string{"consistency", "serial_consistency", "page_size", "idempotent", "request_timeout_ms", "timeout", "request_timeout"}
}

// options say how a statement is sent.
type options struct {
	consistency, serial gocql.Consistency
	pageSize            int
	idempotent          bool
	timeout             time.Duration
	// varying are the fields that hold wires.
	varying []varyingOption
}

type varyingOption struct {
	workload.Field
	// latest is the text that was last set, and next is room for the one to compare with it.
	latest string
	next   []byte
}

func readOptions(op *workload.Op, idempotent bool) (options, error) {
	o := options{consistency: gocql.LocalOne, serial: gocql.Serial, pageSize: defaultPageSize, idempotent: idempotent, timeout: defaultTimeout}
	for _, name := range optionNames() {
		if text := op.Settings[name]; text != "" {
			if err := o.set(op.Offset, name, text); err != nil {
				return o, err
			}
		}
	}
	for _, name := range optionNames() {
		f, given := driver.Field(op, name)
		if text, fixed := literalOf(f); given && !fixed {
			o.varying = append(o.varying, varyingOption{Field: f})
		} else if given {
			if err := o.set(f.Offset, name, text); err != nil {
				return o, err
			}
		}
	}
	return o, nil
}

// literalOf gives the text of a field, and whether it holds no wire.
func literalOf(f workload.Field) (text string, fixed bool) {
	for _, s := range f.Template {
		if s.Hole >= 0 {
			return "", false
		}
		text += s.Literal
	}
	return text, true
}

// checkSame refuses a row of a batch that asks for other options than the first, which follow has read.
func (o *options) checkSame(row []kernel.Value) (err error) {
	for i := range o.varying {
		v := &o.varying[i]
		if v.next, err = driver.AppendText(v.next[:0], v.Template, row); err != nil {
			return err
		}
		if string(v.next) != v.latest {
			return fail.Bind(fmt.Errorf("the rows of a batch share one '%s', and these ask for both %q and %q", v.Name, v.latest, v.next))
		}
	}
	return nil
}

// follow sets the options that wires give.
func (o *options) follow(args []kernel.Value) (err error) {
	for i := range o.varying {
		v := &o.varying[i]
		if v.next, err = driver.AppendText(v.next[:0], v.Template, args); err != nil {
			return err
		}
		if v.latest != "" && string(v.next) == v.latest {
			continue
		}
		if err := o.set(v.Offset, v.Name, string(v.next)); err != nil {
			return fail.Bind(err)
		}
		v.latest = string(v.next)
	}
	return nil
}

// set leaves the options as they were if it fails.
func (o *options) set(at int, name, text string) (err error) {
	next := *o
	switch name {
	case "consistency":
		next.consistency, err = parseLevel(at, name, text,
			"ANY", "ONE", "TWO", "THREE", "QUORUM", "ALL", "LOCAL_QUORUM", "EACH_QUORUM", "LOCAL_ONE", "SERIAL", "LOCAL_SERIAL")
	case "serial_consistency":
		next.serial, err = parseLevel(at, name, text, "SERIAL", "LOCAL_SERIAL")
	case "idempotent":
		next.idempotent, err = driver.ParseBool(at, name, text)
	case "page_size":
		next.pageSize, err = parsePositive(at, name, text)
	case "request_timeout_ms":
		var ms int
		ms, err = parsePositive(at, name, text)
		next.timeout = time.Duration(ms) * time.Millisecond
	default:
		next.timeout, err = parseTime(at, name, text)
	}
	if err == nil {
		*o = next
	}
	return err
}

func parseLevel(at int, name, text string, levels ...string) (gocql.Consistency, error) {
	unknown := driver.OneOf(at, "value of '"+name+"'", strings.ToUpper(text), levels)
	level, err := gocql.ParseConsistencyWrapper(text)
	return level, cmp.Or(unknown, err)
}

func parsePositive(at int, name, text string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n <= 0 {
		return 0, driver.Errorf(at, "'%s' must be a whole number above 0, not '%s'", name, text)
	}
	return int(n), nil
}

func (o *options) longestTimeout() time.Duration {
	for _, v := range o.varying {
		if strings.Contains(v.Name, "timeout") {
			return maxTimeout
		}
	}
	return o.timeout
}
