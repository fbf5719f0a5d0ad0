package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Limits on a program, counted after its modules are expanded.
const (
	maxExprs     = 1_000_000
	maxDepth     = 200_000
	maxFolded    = 4 * value.MaxSize
	maxErrors    = 100
	maxCallDepth = 100
)

// session is what the checkers of a program and of the graphs nested in it have in common.
type session struct {
	Config
	standard      *unit
	standardFiles []*diag.File
	// signatures are parsed once, by their text; directories are listed and files read once, by their paths.
	signatures       map[string]fn.Signature
	listings         map[string][]string
	files            map[string]*libraryFile
	declaredVolatile map[*graph.Node]bool
	// inverted marks the results of a bitwise "!".
	inverted map[*graph.Node]bool
	twins    map[*graph.Node]twin
	// nulls marks the literals that were written as null, and draws says that rand has been called.
	nulls map[*graph.Node]bool
	draws bool
	// tables are all that the program can name, and tableSources the names by which nested graphs capture what those read.
	tables       map[string]*table
	tableSources map[graph.Ref]string

	errs, warnings                         []*diag.Error
	exprs, depth, folded, expanded, copied int
}

func newSession(config Config) *session {
	return &session{
		Config: config, signatures: map[string]fn.Signature{}, listings: map[string][]string{},
		files: map[string]*libraryFile{}, declaredVolatile: map[*graph.Node]bool{}, inverted: map[*graph.Node]bool{},
		twins: map[*graph.Node]twin{},
		nulls: map[*graph.Node]bool{}, tables: map[string]*table{}, tableSources: map[graph.Ref]string{},
	}
}

// abort is the panic that ends checking once a limit is passed.
type abort struct{}

func (*session) run(check func()) {
	defer func() {
		if r := recover(); r != nil && r != (abort{}) {
			panic(r)
		}
	}()
	check()
}

// fail records an error, and gives the Ref that keeps the expressions around it from reporting it again.
func (s *session) fail(err *diag.Error) graph.Ref {
	if !slices.ContainsFunc(s.errs, func(e *diag.Error) bool { return e.Pos == err.Pos && e.Err.Error() == err.Err.Error() }) {
		s.errs = append(s.errs, err)
	}
	if len(s.errs) == maxErrors {
		panic(abort{})
	}
	return graph.Ref{}
}

func (s *session) refuse(at diag.Pos, what string, limit int) {
	s.fail(&diag.Error{Pos: at, Err: fmt.Errorf("the program passes the limit of %d %s", limit, what)})
	panic(abort{})
}

func (s *session) warn(w *diag.Error) {
	if len(s.warnings) < maxErrors && !slices.ContainsFunc(s.warnings, func(e *diag.Error) bool { return e.Pos == w.Pos }) {
		s.warnings = append(s.warnings, w)
	}
}

func inSourceOrder(list []*diag.Error) []error {
	slices.SortStableFunc(list, func(a, b *diag.Error) int { return cmp.Compare(a.Pos.Offset, b.Pos.Offset) })
	var errs []error
	for _, e := range list {
		errs = append(errs, e)
	}
	return errs
}
