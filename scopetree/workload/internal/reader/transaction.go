package reader

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

const isolationKey, groupKey = "isolation", "statements"

// transaction reads the op's field of steps, if it has one, and its isolation. It gives the fields that are left.
func (r *reader) transaction(op *plan.Op, fields entries, phase layers) entries {
	declared := r.declarationOf(op.Adapter)
	list := slices.IndexFunc(fields, func(e entry) bool { return declared.Field(e.name).Steps })
	level := slices.IndexFunc(fields, func(e entry) bool { return e.name == isolationKey })
	if list < 0 {
		if level >= 0 && slices.ContainsFunc(declared.Fields, func(f plan.FieldDeclaration) bool { return f.Steps }) {
			r.fail(fields[level].key, "'%s' goes only with 'transaction'", isolationKey)
		}
		return r.impliedTransaction(op, fields)
	}
	op.Transaction = &plan.Transaction{Steps: r.stepList(op, fields[list])}
	if level < 0 {
		return fields
	}
	op.Transaction.Isolation = r.isolation(r.value(phase.under(entries{fields[level]}), isolationKey))
	return slices.Delete(fields, level, level+1)
}

// impliedTransaction makes a transaction of a lone statement that writes, so that its verdict comes before the commit.
// One that polls is left alone, since its condition may wait for the writes of its earlier polls.
func (r *reader) impliedTransaction(op *plan.Op, fields entries) entries {
	declared := r.declarationOf(op.Adapter)
	list := slices.IndexFunc(declared.Fields, func(f plan.FieldDeclaration) bool { return f.Steps && f.SQL != nil })
	if list < 0 || len(fields) != 1 || op.Verify.Value == "" || op.Poll.Until.Value != "" {
		return fields
	}
	e, steps := fields[0], declared.Fields[list]
	if !declared.Field(e.name).Alone || !is(e.value, yaml.ScalarNode) || !steps.SQL.WritesRows(e.value.Value) {
		return fields
	}
	op.Transaction = &plan.Transaction{Steps: []*plan.Step{r.step(op, fields, r.offset(e.key))}, Implied: true}
	return entries{{steps.Name, e.key, e.value}}
}

func (r *reader) isolation(t plan.Text) string {
	levels := []string{"read uncommitted", "read committed", "repeatable read", "serializable"}
	level := strings.Join(strings.Fields(strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(t.Value))), " ")
	if !slices.Contains(levels, level) {
		r.failAt(t.Offset, "'%s' must be one of %s, not '%s'", isolationKey, strings.Join(levels, ", "), t.Value)
	}
	return strings.ToUpper(level)
}

func (r *reader) stepList(op *plan.Op, list entry) (steps []*plan.Step) {
	if !is(list.value, yaml.SequenceNode) || len(list.value.Content) == 0 {
		r.fail(list.key, "'%s' must be a list of statements", list.name)
		return nil
	}
	for _, item := range list.value.Content {
		keys := entries{{textField, item, item}}
		if is(item, yaml.MappingNode) && !isBareHole(item) {
			keys = r.members(item, "a statement")
		}
		steps = append(steps, r.step(op, keys, r.offset(item)))
	}
	return steps
}

func (r *reader) step(op *plan.Op, keys entries, offset int) *plan.Step {
	s := &plan.Step{Condition: r.condition(keys.get("if")), ForEach: r.clauses(keys.get("for_each", "for"))}
	statement, known := op.Part(plan.Statement, offset), []string{"if", "for_each", "for", "description", "capture", "verify", groupKey}
	var texts []string
	for _, f := range r.declarationOf(op.Adapter).Fields {
		if f.Alone && !f.Steps {
			texts = append(texts, f.Name)
		}
	}
	for _, e := range keys {
		switch {
		case e.name == groupKey:
			s.Steps = r.stepList(op, e)
		case slices.Contains(texts, e.name):
			statement.Fields = append(statement.Fields, r.field(statement, e))
		case strings.Contains(e.name, " "):
			r.fail(e.key, "a statement must be SQL text; quote it if it begins with '{' or holds ': '")
		case !slices.Contains(known, e.name):
			r.fail(e.key, "the key '%s' is not supported in a statement%s", e.name, hint(e.name, slices.Concat(texts, known)))
		}
	}
	r.captures(statement, keys.get("capture"))
	switch statement.Verify = r.condition(keys.get("verify")); {
	case s.Steps == nil && statement.Fields == nil:
		r.failAt(offset, "a step needs '%s' or '%s'", textField, groupKey)
	case s.Steps == nil:
		s.Statement = statement
	case statement.Fields != nil || statement.Captures != nil || statement.Verify.Value != "":
		r.failAt(offset, "only 'if' and 'for_each' can stand beside '%s'; put the rest in one of its items", groupKey)
	}
	return s
}

// stepOutlines covers the Polydat in the steps of an op.
func stepOutlines(op *plan.Op) (outlines []outline.Outline) {
	for _, s := range op.Steps() {
		expressions := []plan.Text{s.Condition}
		if s.Statement != nil {
			expressions = append(append(expressions, s.Statement.Verify), s.Statement.Holes...)
		}
		for _, t := range expressions {
			outlines = append(outlines, outline.OfCondition(t.Value))
		}
		outlines = append(outlines, outline.OfSweep(s.ForEach.Value))
	}
	return outlines
}

// withStatements lists the ops, and then the statements of their transactions.
func withStatements(ops []*plan.Op) []*plan.Op {
	all := slices.Clone(ops)
	for _, op := range ops {
		all = append(all, op.Statements()...)
	}
	return all
}

// noteCapturedBeside tells each transaction which of its captures another op may have written first.
func (r *reader) noteCapturedBeside(ops []*plan.Op) {
	writers := map[string]int{}
	for _, op := range ops {
		for _, c := range op.AllCaptures() {
			writers[c.Wire]++
		}
		for _, name := range r.outlineOf(op.Result.Value).Names() {
			writers[name]++
		}
	}
	for _, op := range ops {
		for _, c := range op.AllCaptures()[len(op.Captures):] {
			if writers[c.Wire] > 1 {
				op.Transaction.CapturedBeside = append(op.Transaction.CapturedBeside, c.Wire)
			}
		}
	}
}

// checkStepCaptures refuses a statement's capture whose name has another value for the statements after it.
func (r *reader) checkStepCaptures(op *plan.Op, originOf func(string) origin) {
	for _, c := range op.AllCaptures()[len(op.Captures):] {
		if o := originOf(c.Wire); o != "" && o != sharedOrigin {
			r.failUnlessHosted(c.Offset, "op '%s': a statement cannot capture into '%s', since that is %s; use another name", op.Name, c.Wire, o)
		}
		if slices.ContainsFunc(op.Captures, func(own plan.Capture) bool { return own.Wire == c.Wire }) {
			r.failAt(c.Offset, "both the op and one of its statements capture '%s'", c.Wire)
		}
	}
}
