package meter

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
)

// maxCount is far above any real count, and low enough that sums do not overflow.
const maxCount = 1 << 48

// drained is what Drain encodes, after a checksum. It is JSON, because gob would compile a decoder for each message.
type drained struct {
	Names []string
	Ops   []delta
}

func (m *Meter) names() []string {
	names := make([]string, len(m.ops))
	for i, op := range m.spec.Phase.Ops {
		names[i] = op.Name
	}
	return names
}

// Drain gives what was recorded or merged since the last Drain, for [Meter.Merge]. The meter keeps its own figures.
func (m *Meter) Drain() ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.collect()
	p := drained{Names: m.names()}
	first := m.undrained == nil
	if first {
		m.undrained = make([]tally, len(m.ops))
	}
	for i := range m.ops {
		from := &m.undrained[i]
		if first {
			from = &m.ops[i]
		}
		d := from.read(&m.scratch)
		d.Response, d.Service = d.Response.clone(), d.Service.clone()
		p.Ops = append(p.Ops, d)
		m.undrained[i].reset()
	}
	out := bytes.NewBuffer(make([]byte, crc32.Size))
	if err := json.NewEncoder(out).Encode(p); err != nil {
		return nil, err
	}
	data := out.Bytes()
	binary.BigEndian.PutUint32(data, crc32.ChecksumIEEE(data[crc32.Size:]))
	return data, nil
}

// Merge adds what a meter of the same phase drained, as if it had been recorded here. An error changes nothing.
func (m *Meter) Merge(data []byte) error {
	if len(data) < crc32.Size || binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return errors.New("merging figures: they are damaged, or not from a meter")
	}
	var p drained
	switch err := json.Unmarshal(data[crc32.Size:], &p); {
	case err != nil:
		return fmt.Errorf("merging figures: %w", err)
	case !slices.Equal(p.Names, m.names()):
		return fmt.Errorf("merging figures: they are of the ops %q, and this phase has %q", p.Names, m.names())
	case len(p.Ops) != len(p.Names) || slices.ContainsFunc(p.Ops, delta.invalid) || m.invalidGauges(p.Ops):
		return errors.New("merging figures: their counts do not add up")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for op, d := range p.Ops {
		for i := range d.Errors {
			d.Errors[i].First.Message = m.spec.Redact(d.Errors[i].First.Message)
		}
		m.add(op, d)
	}
	return nil
}

func (d delta) invalid() bool {
	n := d.Response.count()
	return d.Response.invalid() || d.Service.invalid() || d.Service.count() != n || max(d.Rows, d.Skipped, d.Retries, d.Unstored, d.Restarts) > maxCount ||
		d.Polls > maxCount || invalidTraffic(d.Traffic) ||
		len(d.Errors) > maxNames+1 || d.failed() > n ||
		slices.ContainsFunc(d.Errors, func(f errorCount) bool { return f.Count == 0 || f.Count > n })
}

func (s samples) invalid() bool {
	var total int64
	for _, n := range s.Counts {
		if n <= 0 || n > maxCount-total {
			return true
		}
		total += n
	}
	return len(s.Micros) != len(s.Counts) || s.Max < 0 || s.Sum < 0 || math.IsNaN(s.Sum) || math.IsInf(s.Sum, 0) ||
		slices.ContainsFunc(s.Micros, func(micros int64) bool { return micros < 0 || micros > longest })
}
