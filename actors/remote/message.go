package remote

import (
	"time"

	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const (
	// beat is how often the sides speak while a phase runs, and idleBeat how often otherwise.
	beat, idleBeat = 100 * time.Millisecond, 500 * time.Millisecond
	// A worker gives up on a silent coordinator before the coordinator gives its leases away.
	workerPatience, poolPatience = 3 * time.Second, 4 * time.Second
	// lastWords is how long a coordinator that is stopping waits for answers.
	lastWords = time.Second

	pieceSize, maxMessage, maxParcel = 1 << 20, 4 << 20, 1 << 30
)

type kind string

// The kinds of message. The form of hello and refused must never change, so that any two versions can part politely.
const (
	// From the coordinator.
	kindHello  kind = "hello"  // Version, ReplyTo
	kindPiece  kind = "piece"  // Data is the next part of a parcel.
	kindAssign kind = "assign" // The parcel is whole. Fibers is the worker's share of the concurrency.
	kindBegin  kind = "begin"  // Elapsed is the time on the phase's clock.
	kindLease  kind = "lease"  // Leases
	kindEnd    kind = "end"    // Claim no more units.
	kindDrain  kind = "drain"  // Start no more ops.
	kindCancel kind = "cancel" // Cut short the ops in flight.
	// From a worker.
	kindRefused kind = "refused" // Error
	kindReport  kind = "report"  // Progress
	// From either.
	kindBeat kind = "beat"
	kindBye  kind = "bye"
)

// message is all that travels, as JSON.
type message struct {
	Kind kind
	// Session is a secret of one coordinator and one worker. Seq counts from 1 in each direction, to show a lost message.
	Session string
	Seq     uint64
	// Phase counts the executions of phases in the session.
	Phase uint64 `json:",omitempty"`

	Version  string        `json:",omitempty"`
	ReplyTo  string        `json:",omitempty"`
	Error    string        `json:",omitempty"`
	Data     []byte        `json:",omitempty"`
	Fibers   int           `json:",omitempty"`
	Elapsed  time.Duration `json:",omitempty"`
	Leases   []lease       `json:",omitempty"`
	Progress progress      `json:",omitzero"`
}

// progress is a worker's report on a phase.
type progress struct {
	// Ready says that its fibers have their sessions, and Done that they have all stopped.
	Ready, Done bool
	// Claimed counts the units taken from its leases, in order. All but Open have finished, and are in the figures so far.
	Claimed  uint64
	Open     []uint64       `json:",omitempty"`
	Figures  []byte         `json:",omitempty"`
	Warnings []load.Failure `json:",omitempty"`
	// Failure or Error says what stopped it.
	Failure *load.Failure `json:",omitempty"`
	Error   string        `json:",omitempty"`
}

// parcel is what a worker needs for a phase. It travels as gob, in pieces.
type parcel struct {
	Assignment delegation.Assignment
	// Setup comes with the first phase, and Bundle whenever it has grown.
	Setup  *setup
	Bundle []byte
}

type setup struct {
	File      string
	Source    []byte
	Included  map[string]string
	Overrides map[string]string
	Libs      []string
	Strict    bool
	// Declarations are the coordinator's, without their functions.
	Declarations map[string]workload.Declaration
}

// peer is one side's record of the other.
type peer struct {
	node             *node
	address, session string
	sent, received   uint64
	spoke, heard     time.Time
}

func (p *peer) send(m message) {
	p.sent++
	m.Session, m.Seq, p.spoke = p.session, p.sent, time.Now()
	p.node.send(p.address, m)
}

// hear notes a message, and reports whether it is the next in order.
func (p *peer) hear(m message) bool {
	p.received++
	p.heard = time.Now()
	return m.Seq == p.received
}

// nudge wakes the goroutine that waits on a channel with room for one.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// clip keeps a report within a message, whatever a server puts in its errors. The text must be redacted already, since half
// a secret would not be known for one.
func clip(text string) string { return text[:min(len(text), 8<<10)] }
