package ops

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// Fiber is what the ops of one fiber have in common: the captures of its stanza, and the memory of the op in hand. The
// zero value is ready.
type Fiber struct {
	Lane      counters.Lane
	captures  map[string]kept
	byteLists byteLists
	// borrower is the op that holds wires from a pool, if one does.
	borrower *State
	// args has the values of the holes, and arena their text if the driver borrows it.
	args  []kernel.Value
	arena []byte
	// taken and results have the values of the last reply's captures and results.
	taken, results []captured
	// readings has the values of the op's gauges, and ranking the ids that they are scored on.
	readings []float64
	ranking  ranking
	// polls counts the sends of the op in hand, if it polls.
	polls      uint64
	pollsBegan time.Time
	attempt    attempt
}

// kept is a capture or a result, with the op that took it. That is nil once the value is stale.
type kept struct {
	value kernel.Value
	by    *Program
}

// NextStanza forgets the captures.
func (f *Fiber) NextStanza() { clear(f.captures) }

func (s *State) keep(name string, c captured) {
	f := s.fiber
	if c.missing {
		delete(f.captures, name)
		return
	}
	if f.captures == nil {
		f.captures = map[string]kept{}
	}
	f.captures[name] = kept{c.value, s.Program}
}

// forgetLastTurn drops what the op took earlier in the stanza, so that it is not used twice if this turn fails or is skipped.
// An op that reads its own captures, as one that pages does, builds on them and keeps them.
func (s *State) forgetLastTurn() {
	if s.feedsItself {
		return
	}
	for _, own := range [][]*link.Handle{s.handles.Taken, s.handles.Results} {
		for _, h := range own {
			if s.fiber.captures[h.Name].by == s.Program {
				s.fiber.captures[h.Name] = kept{} // Without an entry, the wire's default would come back.
			}
		}
	}
}

// State is an op in one fiber.
type State struct {
	*Program
	fiber *Fiber
	*wires
	// arena is the fiber's, or nil if the driver may keep the text of its args.
	arena *[]byte
}

// NewState makes the op's state in one fiber. If lend is set, the text of its args is good only until the fiber's next Bind.
func (op *Program) NewState(f *Fiber, lend bool) (s *State, err error) {
	s = &State{Program: op, fiber: f}
	if lend {
		s.arena = &f.arena
	}
	if op.pool == nil {
		s.wires, err = op.newWires(f.Lane)
	}
	return s, err
}

// Args are the values of the holes, as of the fiber's last Bind.
func (s *State) Args() []kernel.Value { return s.fiber.args }

// Bind evaluates an op for some cycles: how many are skipped, its delay, and the values of its holes.
func (s *State) Bind(cycle, rows uint64) (skipped uint64, delay time.Duration, _ *driver.Error) {
	f := s.fiber
	f.args, f.arena, f.readings = f.args[:0], f.arena[:0], f.readings[:0]
	s.forgetLastTurn()
	var err error
	if s.pool != nil {
		err = s.borrow()
	}
	if err == nil {
		err = s.recallAll()
	}
	for row := uint64(0); row < rows && err == nil; row++ {
		var holds bool
		if f.args, holds, err = s.parts.AppendHoles(f.args, cycle+row, s.arena); !holds {
			skipped++
		}
	}
	if err == nil && len(s.inherited) > 0 {
		err = s.checkHoles()
	}
	if err == nil && skipped < rows && s.handles.Delay != nil {
		delay, err = s.delay()
	}
	if err != nil {
		return 0, 0, &driver.Error{Name: "BindError", Err: err}
	}
	return skipped, delay, nil
}

// recallAll gives the op's wires what the stanza has captured.
func (s *State) recallAll() (err error) {
	for i := 0; i < len(s.handles.Captures) && err == nil; i++ {
		err = s.parts.Set(s.handles.Captures[i], s.recall(s.handles.Captures[i]))
	}
	return err
}

// recall gives what the stanza has captured under a name, or else that wire's default.
func (s *State) recall(capture *link.Handle) kernel.Value {
	if v, ok := s.fiber.captures[capture.Name]; ok && (s.steps == nil || slices.Contains(s.inherited, capture)) {
		return v.value
	}
	return capture.Default()
}

var errVerify = errors.New("the reply is not what 'verify' expects")

func verifyFailed(condition string, cause error) *driver.Error {
	return &driver.Error{Name: verifyError, Err: errors.Join(fmt.Errorf("%w: %s", errVerify, condition), cause)}
}

// Accept checks a reply and, if it passes, commits the op's writes, all or none, and keeps its captures and results.
// Transact has done so for a transaction.
func (s *State) Accept(reply driver.Reply) *driver.Error {
	if s.ignoresReply || s.steps != nil {
		return nil
	}
	if failure := s.takeIn(reply); failure != nil {
		return failure
	}
	if s.judgesWrites {
		s.judging.Lock()
		defer s.judging.Unlock()
	}
	if failure := s.judge(); failure != nil {
		return failure
	}
	return s.publish()
}

func (s *State) takeIn(reply driver.Reply) *driver.Error {
	err := checkColumns(reply, s.Plan.Captures)
	if err == nil {
		err = s.read(reply)
	}
	if err != nil {
		return &driver.Error{Name: "CaptureError", Err: err}
	}
	return nil
}

// judge tests the verdict, and evaluates the results and the gauges. It changes nothing that another op can see.
func (s *State) judge() *driver.Error {
	h, f := s.handles, s.fiber
	unscored := s.score()
	if holds, err := s.parts.Holds(h.Verdict); !holds {
		return verifyFailed(s.Plan.Verify.Value+s.seen(func(h *link.Handle) bool { return h.Judged }), err)
	}
	f.results = f.results[:0]
	for i, result := range h.Results {
		v, err := s.parts.Pull(result)
		if err != nil {
			return &driver.Error{Name: "CaptureError", Err: err}
		}
		f.results = append(f.results, captured{value: v, missing: s.isFromMissing(v, s.resultNeeds[i])})
	}
	if unscored != nil {
		return &driver.Error{Name: relevancyError, Err: unscored}
	}
	return s.measure()
}

// publish writes the shared wires, and keeps the captures and results.
func (s *State) publish() *driver.Error {
	if err := s.state.Commit(); err != nil {
		return s.writeFailed(err)
	}
	for i, result := range s.handles.Results {
		s.keep(result.Name, s.fiber.results[i])
	}
	for i, capture := range s.handles.Taken {
		s.keep(capture.Name, s.fiber.taken[i])
	}
	return nil
}

func (s *State) writeFailed(err error) *driver.Error {
	if errors.Is(err, kernel.ErrNone) {
		return &driver.Error{Name: "CaptureError", Err: fmt.Errorf("%w%s", err, s.seen(func(h *link.Handle) bool { return h.Written }))}
	}
	return &driver.Error{Name: "ResultError", Err: err}
}

// Pretend stands in for a reply, so that the ops that read its captures can still be shown.
func (s *State) Pretend() {
	for _, h := range slices.Concat(s.handles.Taken, s.handles.Results) {
		s.keep(h.Name, captured{value: link.U64(0)})
	}
}
