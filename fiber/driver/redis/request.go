package redis

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// request is an op in one fiber.
type request struct {
	commands []command
	// pipelined says that the reply is a list, with an item for each command.
	pipelined bool
	// binary says that all strings of the reply are given as hex, and readsText that the op looks at them.
	binary, readsText bool
	// idempotent is nil unless the op says.
	idempotent *bool
	timeout    time.Duration
	maxBody    int64
}

type command struct {
	// name is in upper case.
	name      string
	offset    int
	arguments []*argument
}

// argument has the text of its field, as of the last bind.
type argument struct {
	field workload.Field
	text  []byte
}

// MarshalBinary lets the library send the text with no copy.
func (a *argument) MarshalBinary() ([]byte, error) { return a.text, nil }

func newRequest(op *workload.Op) (*request, error) {
	r := &request{readsText: len(op.Captures) > 0 || op.ReadsReply("body")}
	var errs [4]error
	r.timeout, errs[0] = driver.Timeout(op)
	r.maxBody, errs[1] = driver.MaxBody(op)
	if f, ok := driver.Field(op, "binary"); ok {
		r.binary, errs[2] = flag(f)
	}
	if f, ok := driver.Field(op, "idempotent"); ok {
		r.idempotent = new(bool)
		*r.idempotent, errs[3] = flag(f)
	}
	if err := cmp.Or(driver.CheckDeclared(declaration(), op), errs[0], errs[1], errs[2], errs[3]); err != nil {
		return nil, err
	}
	one, single := driver.Field(op, "command")
	list, pipelined := driver.Field(op, "pipeline")
	switch r.pipelined = pipelined; {
	case single == pipelined:
		return nil, driver.Errorf(op.Offset, "a redis op has either 'command' or 'pipeline'")
	case single:
		list.Fields = []workload.Field{one}
	case list.Kind != workload.List || len(list.Fields) == 0 || list.Fields[0].Kind != workload.List:
		return nil, driver.Errorf(list.Offset, `'pipeline' must be a list of commands, such as [[INCR, hits], [GET, "k:{id}"]]`)
	}
	for _, f := range list.Fields {
		c, err := newCommand(f)
		if err != nil {
			return nil, err
		}
		r.commands = append(r.commands, c)
	}
	return r, checkTransactions(r.commands)
}

func flag(f workload.Field) (bool, error) {
	text, _ := literal(f)
	return driver.ParseBool(f.Offset, f.Name, cmp.Or(text, "..."))
}

// literal gives the text of a scalar that has no holes.
func literal(f workload.Field) (string, bool) {
	if f.Template == nil || slices.ContainsFunc(f.Template, func(s workload.Segment) bool { return s.Hole >= 0 }) {
		return "", false
	}
	text, err := driver.AppendText(nil, f.Template, nil)
	return string(text), err == nil
}

func newCommand(f workload.Field) (c command, err error) {
	if f.Kind != workload.List || len(f.Fields) == 0 {
		return c, driver.Errorf(f.Offset, `a command must be a list with an item for each word, such as [SET, "k:{id}", "{value}"]`)
	}
	if c.name, err = commandName(f.Fields); err != nil {
		return c, err
	}
	c.offset = f.Offset
	for _, item := range f.Fields[1:] {
		if driver.IsNull(item) {
			return c, driver.Errorf(item.Offset, `an argument cannot be null; write "" for the empty string, or put the word in quotes`)
		}
		c.arguments = append(c.arguments, &argument{field: item})
	}
	return c, nil
}

func (r *request) bind(args []kernel.Value) (err error) {
	for _, c := range r.commands {
		for _, a := range c.arguments {
			if a.text, err = appendArgument(a.text[:0], &a.field, args); err != nil {
				return err
			}
		}
	}
	return nil
}

func appendArgument(dst []byte, f *workload.Field, args []kernel.Value) ([]byte, error) {
	if f.Kind == workload.Map || f.Kind == workload.List {
		return driver.AppendJSON(dst, *f, args)
	}
	if driver.IsHole(f.Template) {
		switch v := args[f.Template[0].Hole]; {
		case v.Type() == kernel.Bytes:
			return appendPacked[byte](dst, v)
		case v.Type().IsVector() && v.Type().Elem() == kernel.F32:
			return appendPacked[float32](dst, v)
		case v.Type().IsVector() && v.Type().Elem() == kernel.F64:
			return appendPacked[float64](dst, v)
		}
	}
	return driver.AppendText(dst, f.Template, args)
}

// appendPacked appends numbers in the form that Redis's vector commands take.
func appendPacked[T byte | float32 | float64](dst []byte, v kernel.Value) ([]byte, error) {
	items, err := kernel.As[[]T](v)
	if err != nil {
		return dst, fail.Bind(err)
	}
	return binary.Append(dst, binary.LittleEndian, items)
}
