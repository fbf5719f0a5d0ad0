package tile

import (
	"encoding/json"
	"maps"
	"strings"
)

// Verdict says for which values of its holes, conditions and spaces a template gives valid JSON.
type Verdict uint8

const (
	// Always needs no check when the tile is rendered.
	Always Verdict = iota
	// Unknown has nothing against it, but depends on what a hole gives, or has too many cases.
	Unknown
	// Sometimes is invalid for some arm of a branch, or some number of repetitions.
	Sometimes
	// Never is invalid for them all.
	Never
)

const (
	maxStates  = 64
	maxSteps   = 1 << 24
	maxNesting = 256
)

// Judge follows every way through a template that has no raw hole.
func Judge(pieces []Piece) Verdict {
	j := &judge{}
	some := false
	for s := range j.follow(states{{}: true}, pieces) {
		complete := s.next(' ') == state{mode: afterValue}
		some, j.broken = some || complete, j.broken || !complete
	}
	switch {
	case j.steps > maxSteps:
		return Unknown
	case !some && !j.unsure:
		return Never
	case j.broken && !j.unsure:
		return Sometimes
	case j.unsure:
		return Unknown
	default:
		return Always
	}
}

type states map[state]bool

type judge struct {
	broken, unsure bool
	steps          int
}

func (j *judge) follow(now states, pieces []Piece) states {
	for _, p := range pieces {
		if j.steps += len(now); j.steps > maxSteps || len(now) > maxStates {
			j.steps = maxSteps + 1
			return states{}
		}
		switch p := p.(type) {
		case Text:
			now = j.each(now, func(s state) state { return j.read(s, string(p)) })
		case *Hole:
			now = j.each(now, func(s state) state { return j.hole(s, p) })
		case *Branch:
			now = union(j.follow(now, p.Then), j.follow(now, p.Else))
		case *Projection:
			repeated := j.follow(now, p.Body)
			for known := 0; known < len(repeated) && j.steps <= maxSteps; {
				known = len(repeated)
				repeated = union(repeated, j.follow(j.follow(repeated, []Piece{Text(p.Separator)}), p.Body))
			}
			now = union(now, repeated)
		case Members: // One more member stands for dropping the last comma.
			now = j.follow(j.follow(now, p), []Piece{Text(`"":0`)})
		}
	}
	return now
}

func union(a, b states) states {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

func (j *judge) each(now states, step func(state) state) states {
	next := states{}
	for s := range now {
		if s = step(s); s.mode == invalid {
			j.broken = true
		} else {
			next[s] = true
		}
	}
	return next
}

func (j *judge) read(s state, text string) state {
	for i := 0; i < len(text) && s.mode != invalid; i++ {
		j.unsure = j.unsure || s.mode == afterHole && isScalarByte(text[i])
		if s, j.steps = s.next(text[i]), j.steps+1; len(s.open)+len(s.token) > maxNesting {
			j.steps = maxSteps + 1
			return state{mode: invalid}
		}
	}
	return s
}

func (j *judge) hole(s state, h *Hole) state {
	switch inString := s.mode == inKey || s.mode == inValue; {
	case h.InString && inString && s.token == "":
		return s
	case !h.InString && (s.mode == beforeValue || s.mode == beforeFirstItem):
		return state{open: s.open, mode: afterHole}
	case !h.InString && (s.mode == beforeKey || s.mode == beforeFirstKey):
		j.broken = true // Only a string will do.
		return s.to(beforeColon)
	}
	// It may finish a number or an escape.
	j.unsure = j.unsure || s.mode != afterValue && s.mode != beforeColon
	return state{mode: invalid}
}

type mode uint8

const (
	beforeValue mode = iota
	beforeFirstItem
	beforeKey
	beforeFirstKey
	beforeColon
	inKey
	inValue
	inScalar
	afterValue
	afterHole
	invalid
)

// state is all that matters of the start of a JSON text to what may follow it.
type state struct {
	// open has the brackets that are owed, and token the unfinished scalar or escape.
	open, token string
	mode        mode
}

func isScalarByte(c byte) bool {
	return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c == '-' || c == '+' || c == '.'
}

func (s state) to(m mode) state { return state{open: s.open, mode: m} }

func (s state) next(c byte) state {
	wantsValue := s.mode == beforeValue || s.mode == beforeFirstItem
	ended := s.mode == afterValue || s.mode == afterHole
	switch {
	case s.mode == inKey || s.mode == inValue:
		return s.nextInString(c)
	case isScalarByte(c) && (wantsValue || s.mode == inScalar):
		return state{s.open, s.token + string(c), inScalar}
	case s.mode == inScalar && json.Valid([]byte(s.token)), s.mode == afterHole:
		return s.to(afterValue).next(c)
	case s.mode == inScalar:
	case c == ' ' || c == '\n' || c == '\t' || c == '\r':
		return s
	case c == '"' && wantsValue:
		return s.to(inValue)
	case c == '"' && (s.mode == beforeKey || s.mode == beforeFirstKey):
		return s.to(inKey)
	case c == '[' && wantsValue:
		return state{open: "]" + s.open, mode: beforeFirstItem}
	case c == '{' && wantsValue:
		return state{open: "}" + s.open, mode: beforeFirstKey}
	case c == ':' && s.mode == beforeColon, c == ',' && ended && strings.HasPrefix(s.open, "]"):
		return s.to(beforeValue)
	case s.open == "":
	case c == ',' && ended:
		return s.to(beforeKey)
	case c == s.open[0] && (ended || s.mode == beforeFirstItem || s.mode == beforeFirstKey):
		return state{open: s.open[1:], mode: afterValue}
	}
	return state{mode: invalid}
}

func (s state) nextInString(c byte) state {
	switch {
	case c < ' ':
		return state{mode: invalid}
	case s.token != "" || c == '\\':
		s.token += string(c)
		if s.token == `\` || s.token[1] == 'u' && len(s.token) < len(`\u0000`) {
			return s
		}
		if !json.Valid([]byte(`"` + s.token + `"`)) {
			return state{mode: invalid}
		}
		return s.to(s.mode)
	case c != '"':
		return s
	case s.mode == inKey:
		return s.to(beforeColon)
	default:
		return s.to(afterValue)
	}
}
