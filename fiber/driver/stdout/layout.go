package stdout

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

func declaration() workload.Declaration {
	return workload.Declaration{
		Settings: []string{"format", "filename", "header", "separator", "color", "stdout"},
		// A statement is printed as a database would get it, so that a workload can be tried without one.
		Fields: []workload.FieldDeclaration{
			{Name: "stmt", Alone: true, SQL: sqllex.Postgres()}, {Name: "raw", Alone: true}, {Name: "prepared", Alone: true},
			{Name: "copy", Batch: true}, {Name: "columns", Columns: true},
		},
		OtherFields: func(op *workload.Op) string {
			if _, ok := statement(op); ok {
				return "the op has a statement, and this format prints only that"
			}
			return ""
		},
		BorrowsArgs: true,
		WhyLocal:    "it prints",
	}
}

// statement finds the field that is printed alone, if the op has one and the format is stmt.
func statement(op *workload.Op) (workload.Field, bool) {
	for _, name := range []string{"stmt", "raw", "prepared"} {
		if f, ok := driver.Field(op, name); ok && cmp.Or(op.Settings["format"], "stmt") == "stmt" {
			return f, true
		}
	}
	return workload.Field{}, false
}

// layout is how one op is printed.
type layout struct {
	op      *workload.Op
	columns []workload.Field
	// labels, if set, go before the columns.
	labels            []string
	separator, header string
	// cells is the form of a cell, if the format is CSV or TSV.
	cells         kernel.Form
	color, silent bool
}

func newLayout(op *workload.Op) (*layout, error) {
	format, channel := cmp.Or(op.Settings["format"], "stmt"), cmp.Or(op.Settings["stdout"], "terminal")
	header, headerErr := driver.ParseBool(op.Offset, "header", op.Settings["header"])
	color, colorErr := driver.ParseBool(op.Offset, "color", op.Settings["color"])
	if err := cmp.Or(driver.CheckDeclared(declaration(), op), headerErr, colorErr,
		driver.OneOf(op.Offset, "format", format, []string{"stmt", "json", "jsonl", "csv", "tsv", "raw", "assignments", "readout"}),
		driver.OneOf(op.Offset, "stdout channel", channel, []string{"terminal", "eventlog", "silent"}),
	); err != nil {
		return nil, err
	}
	l := &layout{op: op, columns: op.Fields, separator: "\n", silent: channel == "silent"}
	switch format {
	case "stmt":
		if f, ok := statement(op); ok {
			l.columns = []workload.Field{f}
		}
	case "json", "jsonl":
		l.columns = []workload.Field{{Kind: workload.Map, Fields: op.Fields}}
	case "csv", "tsv", "raw":
		l.separator = cmp.Or(op.Settings["separator"], ",")
		l.cells = map[string]kernel.Form{"csv": kernel.CSVForm, "tsv": kernel.TSVForm}[format]
		if format == "tsv" {
			l.separator = "\t"
		}
		if header {
			l.header = l.names()
		}
	case "assignments":
		l.separator, l.color = ", ", color
		for _, f := range op.Fields {
			l.labels = append(l.labels, f.Name+"=")
		}
	case "readout":
		l.labels, l.color = aligned(op.Fields), color
	}
	return l, nil
}

func aligned(columns []workload.Field) (labels []string) {
	width := 0
	for _, f := range columns {
		width = max(width, utf8.RuneCountInString(f.Name))
	}
	for _, f := range columns {
		labels = append(labels, "  "+f.Name+strings.Repeat(" ", width-utf8.RuneCountInString(f.Name))+" = ")
	}
	return labels
}

func (l *layout) names() string {
	var line []byte
	for i, f := range l.columns {
		if i > 0 {
			line = append(line, l.separator...)
		}
		line = l.quote(append(line, f.Name...), len(line))
	}
	return string(line)
}

// render appends the op's text, or that of each op of a batch, with no final line break.
func (l *layout) render(dst []byte, args []kernel.Value, color bool) (_ []byte, err error) {
	for {
		dst, err = l.row(dst, args, color)
		if args = args[len(l.op.Holes):]; err != nil || l.op.Batch == 0 || len(args) == 0 {
			return dst, err
		}
		dst = append(dst, '\n')
	}
}

func (l *layout) row(dst []byte, args []kernel.Value, color bool) (_ []byte, err error) {
	for i, f := range l.columns {
		if i > 0 {
			dst = append(dst, l.separator...)
		}
		if color {
			dst = append(append(append(dst, "\x1b[36m"...), l.labels[i]...), "\x1b[0m"...)
		} else if l.labels != nil {
			dst = append(dst, l.labels[i]...)
		}
		start := len(dst)
		if f.Kind == workload.Map || f.Kind == workload.List {
			dst, err = driver.AppendJSON(dst, f, args)
		} else {
			dst, err = driver.AppendText(dst, f.Template, args)
		}
		if err != nil {
			return dst, err
		}
		dst = l.quote(dst, start)
	}
	return dst, nil
}

// quote makes line[start:] one cell. The cell is built after the text, and then moved over it.
func (l *layout) quote(line []byte, start int) []byte {
	if l.cells == kernel.DisplayForm {
		return line
	}
	return slices.Delete(l.cells.AppendCell(line, line[start:], l.separator, len(l.columns) == 1), start, len(line))
}
