package testkit

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link/numeral"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const (
	prefix    = "result-"
	bodyField = prefix + "body"
	// maxLatency keeps the times of a long queue from overflowing.
	maxLatency = 24 * time.Hour
)

// behaviour is how the server treats one op. A capacity or an overload of 0 is no limit.
type behaviour struct {
	latency                     time.Duration
	capacity, overload, throwAt uint64
	load, errorRate, panicRate  float64
	hasLoad, throws             bool

	errorName, errorMessage, throwName, panicMessage string
}

// parser sets one part of a behaviour. Its error says what the text must be.
type parser func(b *behaviour, text string) error

func parsers() map[string]parser {
	return map[string]parser{
		"result-latency":       func(b *behaviour, text string) error { return parseLatency(&b.latency, text) },
		"result-capacity":      func(b *behaviour, text string) error { return parseCount(&b.capacity, text) },
		"result-overload":      func(b *behaviour, text string) error { return parseCount(&b.overload, text) },
		"result-load":          func(b *behaviour, text string) error { b.hasLoad = true; return parseLoad(&b.load, text) },
		"result-error-rate":    func(b *behaviour, text string) error { return parseShare(&b.errorRate, text) },
		"result-error-name":    func(b *behaviour, text string) error { return parseName(&b.errorName, text) },
		"result-error-message": func(b *behaviour, text string) error { b.errorMessage = text; return nil },
		"result-throw-at":      func(b *behaviour, text string) error { b.throws = true; return parseCount(&b.throwAt, text) },
		"result-throw-name":    func(b *behaviour, text string) error { return parseName(&b.throwName, text) },
		"result-panic-rate":    func(b *behaviour, text string) error { return parseShare(&b.panicRate, text) },
		"result-panic-message": func(b *behaviour, text string) error { b.panicMessage = text; return nil },
	}
}

func parseLatency(d *time.Duration, text string) (err error) {
	if ms, bare := strconv.ParseFloat(text, 64); bare == nil {
		text = strconv.FormatFloat(ms, 'f', -1, 64) + "ms"
	}
	if *d, err = time.ParseDuration(strings.ReplaceAll(text, " ", "")); err != nil || *d < 0 || *d > maxLatency {
		return errors.New("milliseconds or a time such as 5ms, from 0 to 24h")
	}
	return nil
}

func parseCount(n *uint64, text string) (err error) {
	if *n, err = numeral.ParseCount(text); err != nil {
		return errors.New("a whole number")
	}
	return nil
}

func parseLoad(x *float64, text string) (err error) {
	if *x, err = strconv.ParseFloat(text, 64); err != nil || math.IsNaN(*x) {
		return errors.New("a number")
	}
	return nil
}

func parseShare(x *float64, text string) error {
	if parseLoad(x, text) != nil || *x < 0 || *x > 1 {
		return errors.New("a number from 0 to 1")
	}
	return nil
}

func parseName(name *string, text string) error {
	if *name = text; text == "" {
		return errors.New("a name")
	}
	return nil
}

// script is an op's behaviour, with the parts that wires fill in for each cycle.
type script struct {
	behaviour
	varying []part
	// body is nil if the reply is the op's text.
	body    *workload.Field
	timeout time.Duration
}

type part struct {
	name     string
	template workload.Template
	parse    parser
}

func (p part) set(b *behaviour, text string) error {
	if err := p.parse(b, strings.TrimSpace(text)); err != nil {
		return fmt.Errorf("'%s' must be %w, not '%s'", p.name, err, text)
	}
	return nil
}

func newScript(op *workload.Op) (_ *script, err error) {
	s := &script{behaviour: behaviour{
		errorName: "ModelError", errorMessage: "simulated error", throwName: "ThrowAt", panicMessage: "simulated panic",
	}}
	if s.timeout, err = driver.Timeout(op); err != nil {
		return nil, err
	}
	known := parsers()
	names := slices.Sorted(maps.Keys(known))
	for _, f := range op.Fields {
		_, outranked := op.Settings[f.Name]
		switch {
		case !strings.HasPrefix(f.Name, prefix) || outranked || driver.IsNull(f):
		case f.Name == bodyField:
			s.body = &f
		case known[f.Name] == nil:
			return nil, driver.OneOf(f.Offset, "testkit field", f.Name, append(names, bodyField))
		default:
			if err := s.take(part{f.Name, f.Template, known[f.Name]}); err != nil {
				return nil, &driver.FieldError{Offset: f.Offset, Err: err}
			}
		}
	}
	for _, name := range names {
		if text, given := op.Settings[name]; given {
			if err := (part{name: name, parse: known[name]}).set(&s.behaviour, text); err != nil {
				return nil, &driver.FieldError{Offset: op.Offset, Err: err}
			}
		}
	}
	return s, nil
}

func (s *script) take(p part) error {
	if p.template == nil {
		return fmt.Errorf("'%s' must be one value, not a list or a map", p.name)
	}
	if slices.ContainsFunc(p.template, func(s workload.Segment) bool { return s.Hole >= 0 }) {
		s.varying = append(s.varying, p)
		return nil
	}
	text, _ := driver.AppendText(nil, p.template, nil) // Only a hole can fail.
	return p.set(&s.behaviour, string(text))
}

// fill sets the parts that vary.
func (s *script) fill(args []kernel.Value) error {
	for _, p := range s.varying {
		text, err := driver.AppendText(nil, p.template, args)
		if err != nil {
			return err
		}
		if err := p.set(&s.behaviour, string(text)); err != nil {
			return fail.Bind(err)
		}
	}
	return nil
}
