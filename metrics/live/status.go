package live

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/actors"
)

// A status lists this many scopes and cells, and this many bytes of a value.
const maxScopes, maxCells, maxShown = 500, 2000, 1000

// status is the answer to GET /status.
type status struct {
	// Elapsed is the seconds since the handler was made, as the times of History are.
	Elapsed  float64            `json:"elapsed"`
	CanDrain bool               `json:"can_drain"`
	Draining bool               `json:"draining"`
	Fibers   int                `json:"fibers"`
	Rows     uint64             `json:"rows"`
	Ops      uint64             `json:"ops"`
	Errors   uint64             `json:"errors"`
	Phases   []phase            `json:"phases"`
	Scopes   []actors.ScopeInfo `json:"scopes"`
	Cells    []actors.CellInfo  `json:"cells"`
	// Unlisted counts the scopes and cells past the limits.
	Unlisted int     `json:"unlisted"`
	History  []point `json:"history"`
}

// phase is a running phase as of its latest second. Its times are in seconds.
type phase struct {
	Name        string  `json:"name"`
	Elapsed     float64 `json:"elapsed"`
	Duration    float64 `json:"duration"`
	Ops         uint64  `json:"ops"`
	Errors      uint64  `json:"errors"`
	Concurrency int     `json:"concurrency"`
	Backlog     uint64  `json:"backlog"`
	figures
}

func (h *Handler) serveStatus(w http.ResponseWriter, r *http.Request) {
	scopes, cells := h.runtime.Scopes(), h.runtime.Cells()
	s := status{
		CanDrain: h.drain != nil, Draining: h.draining.Load(), Fibers: h.runtime.Live().Fibers, Phases: []phase{},
		Scopes:   append([]actors.ScopeInfo{}, scopes[:min(len(scopes), maxScopes)]...),
		Cells:    append([]actors.CellInfo{}, cells[:min(len(cells), maxCells)]...),
		Unlisted: max(len(scopes)-maxScopes, 0) + max(len(cells)-maxCells, 0),
	}
	for _, c := range s.Cells {
		if c.Value != nil && len(*c.Value) > maxShown { // It is masked already, so no half of a secret can stay.
			*c.Value = strings.ToValidUTF8((*c.Value)[:maxShown], "") + "…"
		}
	}
	for _, t := range h.runtime.Ops() {
		s.Ops += t.Count
		for _, n := range t.Errors {
			s.Errors += n
		}
	}
	for _, p := range h.runtime.Running() {
		s.Phases = append(s.Phases, phase{p.Phase, p.Elapsed.Seconds(), p.Duration.Seconds(), p.Count, p.Errors, p.Concurrency, p.Backlog, figuresOf(p)})
	}
	slices.SortFunc(s.Phases, func(a, b phase) int { return cmp.Compare(a.Name, b.Name) })
	after, _ := strconv.ParseFloat(r.URL.Query().Get("after"), 64) // Without it, all the history is sent.
	s.Elapsed, s.Rows, s.History = h.history.since(after)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(s) // A client that has left cannot be told.
}
