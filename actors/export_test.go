package actors

// SetRate, Resize and DrainPhase send a phase's actor the messages that steer it.
func (s *Scope) SetRate(rate float64) { s.send(setRate(rate)) }
func (s *Scope) Resize(fibers int)    { s.send(resize(fibers)) }
func (s *Scope) DrainPhase()          { s.send(drainPhase{}) }
