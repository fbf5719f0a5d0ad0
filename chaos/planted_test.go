package chaos

func plantedFaults() []plantedFault {
	const (
		bus, cell  = "cellbus/bus.go", "cellbus/cell.go"
		poll, tree = "cellbus/poll.go", "scopetree/scope.go"
		core       = "kernel/internal/core/"
		each, rows = "fiber/each.go", "fiber/rows.go"
		bump       = "\tc.signal.revision.Add(1)\n"
		start      = "\tfault.Pause(\"publish: start\")\n"
	)
	one := func(name, file, anchor, with string) plantedFault {
		return plantedFault{name, []edit{{file, anchor, with}}}
	}
	return []plantedFault{
		one("no revision bump", cell, bump, ""),
		{"a bump after the unlock", []edit{
			{cell, bump, ""},
			{cell, start, start + "defer func() { fault.Pause(\"publish: unlocked\"); c.signal.revision.Add(1) }()\n"},
		}},
		one("no intent bit", cell, "c.signal.raise()", ""),
		one("an intent bit set by load and store", bus, "s.intent.Or(s.bit)", "s.intent.Store(s.intent.Load() | s.bit)"),
		one("no intent bit from the 65th cell on", bus, "1<<(b.cells%64)", "1<<b.cells"),
		one("no intent bit for the 65th cell alone", bus, "\tb.cells++\n", "if b.cells++; b.cells == 65 { s.bit = 0 }\n"),
		one("the value read before the revision", poll, "copy(w.lastSeen, w.looked)", "w.Look(); copy(w.lastSeen, w.looked)"),
		one("a poll's mask overwritten", poll, "g.mask |= s.bit", "g.mask = s.bit"),
		one("an update loads before it locks", cell, "c.writer.Lock()\n\tdefer c.writer.Unlock()\n\told, _ := c.Load()",
			"old, _ := c.Load()\nc.writer.Lock()\ndefer c.writer.Unlock()"),
		one("a commit locks in any order", cell, "return &Group[T]{", "ordered = cells\nreturn &Group[T]{"),

		one("a commit skips its sync", core+"write.go", "err := s.sync(c.probe)", "var err error"),
		one("a joint read never retries", core+"read.go", "return !r.repeated.Look(), err", "return true, err"),
		one("an update ignores the end of its writer", core+"source.go", " || writer.ended.Load()", ""),
		one("new coordinates reach no broadcast", core+"instance.go", "owner.SetInputs(coords...); in.advances != nil", "owner.SetInputs(coords...); false"),
		one("only the first user of a node invalidated", "kernel/internal/cone/walker.go",
			"w.stack = append(w.stack, user)", "w.stack = append(w.stack, user)\nbreak"),

		one("a child adopted after the end", tree, "\tcase s.ended:\n\t\treturn ErrEnded\n", ""),
		one("a refused child is not released", tree, "child.instance.Release()", ""),
		one("an ended child keeps its name", tree, "delete(p.children, s.name)", ""),
		{"wires released before the children", []edit{
			{tree, "\t\ts.instance.Release()\n", ""},
			{tree, "for _, child := range children {", "s.instance.Release()\nfor _, child := range children {"},
		}},
		one("a second end of a tree does not wait", tree, "\terr := ErrEnded\n", "err := ErrEnded\nif s.hasEnded() { return err }\n"),

		{"cycles before a panic are not counted", []edit{
			{each, "defer func() { f.job.finish(f.chunk.next - from) }()", ""},
			{each, "\t\t\treturn false, ctx.Err()", "f.job.finish(f.chunk.next - from)\nreturn false, ctx.Err()"},
			{each, "f.job.start+f.chunk.next); err != nil {", "f.job.start+f.chunk.next); err != nil {\nf.job.finish(f.chunk.next - from)"},
			{each, "return true, nil", "f.job.finish(f.chunk.next - from)\nreturn true, nil"},
		}},
		one("a commit replayed after a restart", each, "return f.state.Commit()", "defer fault.Crash(\"each: committed\")\nreturn f.state.Commit()"),
		one("a restarted fiber keeps its state", each, "f.chunk.next+1, nil", "f.chunk.next+1, f.state"),
		one("a restarted fiber of a data set keeps its state", rows, "if f.encoder = nil; f.chunk == nil", "if f.chunk == nil"),
		one("a large chunk written out of turn", "fiber/window.go", "w.err == nil && w.open[0] != c &&", "w.err == nil && w.writing &&"),
		one("two fibers write at once", "fiber/window.go", "for !w.writing && ", "for "),

		one("a second end does not wait", "actors/scope.go", "if <-s.stopped; !first {", "if first { <-s.stopped } else {"),
		one("the count of panics is never reset", "actors/fiber_actor.go", "a.panics++; !again", "a.panics++; !again && false"),
		one("a paced claim by load and store", "actors/internal/load/claim.go",
			"case j.claimed.CompareAndSwap(unit, unit+1):", "default:\nj.claimed.Store(unit + 1)"),
		one("a watch goes back as its scope ends", "actors/watch.go", "w.ending.Store(true)", ""),
	}
}
