package cql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// plan is an op as one fiber sends it.
type plan struct {
	statement *statement
	options   options
	// batch is nil for an op that sends one statement.
	batch   *batchPlan
	maxBody int64
	// readsCount says that the op itself judges whether a conditional write was applied.
	readsBody, readsCount bool
}

// statementFields hold the CQL. Simple is nmbrs's other name for raw, and stmt for prepared.
func statementFields() []string { return []string{"prepared", "stmt", "raw", "simple"} }

func compile(op *workload.Op) (*plan, error) {
	action, err := actionOf(op)
	if err != nil {
		return nil, err
	}
	judging := *op
	judging.Gauges = nil // To record a count is not to judge it.
	p := &plan{readsBody: len(op.Captures) > 0 || op.ReadsReply("body"), readsCount: judging.ReadsReply("count")}
	if p.statement, err = parse(action.Template, op.Holes, action.Name == "raw" || action.Name == "simple"); err != nil {
		return nil, &driver.FieldError{Offset: action.Offset, Err: err}
	}
	if p.maxBody, err = driver.MaxBody(op); err != nil {
		return nil, err
	}
	if p.options, err = readOptions(op, !p.statement.changesIfRepeated); err != nil {
		return nil, err
	}
	p.batch, err = compileBatch(op, p.statement)
	return p, err
}

// actionOf finds the field that holds the statement.
func actionOf(op *workload.Op) (action *workload.Field, _ error) {
	for i := range op.Fields {
		switch f := &op.Fields[i]; {
		case !slices.Contains(statementFields(), f.Name):
		case action != nil:
			return nil, driver.Errorf(f.Offset, "a cql op takes '%s' or '%s', not both", action.Name, f.Name)
		case f.Kind != workload.String:
			return nil, driver.Errorf(f.Offset, "a statement must be CQL text; quote it if it begins with '{' or holds ': '")
		default:
			action = f
		}
	}
	if action == nil {
		return nil, driver.Errorf(op.Offset, "a cql op needs 'prepared' or 'raw'")
	}
	return action, nil
}

// describe shows the statement, or each of a batch, with its bound values.
func (p *plan) describe(args []kernel.Value) (string, error) {
	if err := p.options.follow(args); err != nil {
		return "", err
	}
	rows := [][]kernel.Value{args}
	if p.batch != nil {
		rows = slices.Collect(slices.Chunk(args, p.batch.width))
	}
	var lines []string
	for _, row := range rows {
		line, err := p.statement.render(row)
		if err != nil {
			return "", err
		}
		shown, separator := []byte(strings.TrimPrefix(line, unprepared)), " -- "
		for i, param := range p.statement.params {
			constant, err := param.appendConstant(nil, row)
			if err != nil {
				return "", err
			}
			shown, separator = fmt.Appendf(shown, "%s?%d = %s", separator, i+1, constant), ", "
		}
		lines = append(lines, string(shown))
	}
	return strings.Join(lines, "\n"), nil
}
