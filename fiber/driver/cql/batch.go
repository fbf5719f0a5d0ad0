package cql

import (
	"context"
	"errors"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const (
	// serverLimit is how nmbrs asks for the largest batch that the server takes.
	serverLimit = "cql_server_batch_limit(cql_session(cql_session_key))"
	// maxBatchRows is the protocol's limit.
	maxBatchRows = 65535
	// The overheads are more than the server counts for a row and for a value, beside the value's bytes.
	rowOverhead, valueOverhead = 96, 24
)

// batchPlan is how the cycles of one call are sent.
type batchPlan struct {
	kind gocql.BatchType
	// width is the number of values that each cycle has.
	width int
	// maxBytes, if above 0, parts the cycles into batches no larger. AsksServer takes it from the server.
	maxBytes   int64
	asksServer bool
	scratch    []byte
}

// compileBatch gives nil for an op that takes no batches.
func compileBatch(op *workload.Op, s *statement) (b *batchPlan, err error) {
	kind, hasKind := driver.Field(op, "batchtype")
	switch {
	case op.Batch == 0 && hasKind:
		return nil, driver.Errorf(kind.Offset, "'batchtype' goes only with 'batch' or 'max_batch_size'")
	case op.Batch == 0:
		return b, nil
	case !s.writesRows() || len(s.params) == 0:
		return nil, driver.Errorf(op.Offset, "a batch needs a 'prepared' INSERT, UPDATE or DELETE with a wire for a value")
	case op.Batch > maxBatchRows:
		return nil, driver.Errorf(op.Offset, "a CQL batch holds at most %d statements, not %d", maxBatchRows, op.Batch)
	}
	b = &batchPlan{kind: gocql.UnloggedBatch, width: len(op.Holes)}
	if hasKind {
		name, _ := literalOf(kind)
		var known bool
		kinds := map[string]gocql.BatchType{"unlogged": gocql.UnloggedBatch, "logged": gocql.LoggedBatch, "counter": gocql.CounterBatch}
		if b.kind, known = kinds[strings.ToLower(name)]; !known {
			return nil, driver.Errorf(kind.Offset, "'batchtype' must be written as unlogged, logged or counter")
		}
	}
	if size, ok := driver.Field(op, "max_batch_size"); ok {
		text, fixed := literalOf(size)
		if b.asksServer = strings.ReplaceAll(text, " ", "") == serverLimit; !b.asksServer {
			if b.maxBytes, err = driver.ParseSize(size.Offset, size.Name, text); err != nil || !fixed {
				return nil, driver.Errorf(size.Offset, "'max_batch_size' must be written as a size such as 40KiB, or as %s", serverLimit)
			}
		}
	}
	return b, nil
}

// errPartlySent marks the failure of a call whose earlier batches were applied, so that it is not tried again.
var errPartlySent = errors.New("the earlier batches of these cycles were applied")

func (s *session) sendBatches(ctx context.Context, c *connection, p *plan, args []kernel.Value) error {
	b, limit := p.batch, p.batch.maxBytes
	if b.asksServer {
		limit = c.batchLimit
	}
	for rest := args; len(rest) > 0 && len(p.options.varying) > 0; rest = rest[b.width:] {
		if err := p.options.checkSame(rest); err != nil {
			return err
		}
	}
	for rest := args; len(rest) > 0 && !s.result.refused; {
		batch := c.Batch(b.kind).Consistency(p.options.consistency).SerialConsistency(p.options.serial)
		s.values.used = 0
		for size := int64(0); len(rest) > 0; rest = rest[b.width:] {
			row := rest[:b.width]
			if limit > 0 {
				if size += b.sizeOf(p.statement, row); size > limit && batch.Size() > 0 {
					break
				}
			}
			text, err := p.statement.render(row)
			if err != nil {
				return afterRows(err, len(args)/b.width-len(rest)/b.width-batch.Size())
			}
			batch.Query(text, s.values.bind(p.statement, row)...)
		}
		if err := s.result.add(batch.IterContext(ctx)); err != nil {
			return afterRows(err, len(args)/b.width-len(rest)/b.width-batch.Size())
		}
	}
	s.result.count = uint64(len(args) / b.width) //nolint:gosec // Neither is negative.
	return nil
}

func afterRows(err error, applied int) error {
	if applied > 0 {
		return errors.Join(err, errPartlySent)
	}
	return err
}

// sizeOf gives no less than the server counts for a row whose types are not yet known.
func (b *batchPlan) sizeOf(s *statement, row []kernel.Value) int64 {
	return int64(rowOverhead+s.constantBytes) + b.sizeOfTerms(s.params, row)
}

func (b *batchPlan) sizeOfTerms(terms []term, row []kernel.Value) (size int64) {
	for i := range terms {
		if v, _ := terms[i].whole(row); v.Type().Elem() == kernel.F32 {
			floats, _ := kernel.As[[]float32](v) // The type is known.
			size += int64(4*len(floats) + valueOverhead)
			continue
		}
		b.scratch, _ = terms[i].appendText(b.scratch[:0], row) // Binding reports the fault.
		size += int64(len(b.scratch) + valueOverhead)
		size += b.sizeOfTerms(terms[i].items, row)
	}
	return size
}
