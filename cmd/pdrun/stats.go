package main

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// stats is the report of --stats. Where Polydat has the same count, the JSON name is Polydat's.
type stats struct {
	Nodes       int    `json:"nodes"`
	ColumnNodes int    `json:"column_nodes"`
	RowNodes    int    `json:"row_nodes"`
	Wires       int    `json:"wires"`
	Inputs      int    `json:"inputs"`
	Outputs     int    `json:"outputs"`
	Engine      string `json:"run_engine"`
	Warnings    int    `json:"warnings"`
}

func statsOf(p *kernel.Program) stats {
	nodes, wires := link.StatsOf(p), p.Wires()
	s := stats{
		Nodes: nodes.Nodes, ColumnNodes: nodes.ColumnNodes, RowNodes: nodes.RowNodes,
		Wires: len(wires), Outputs: len(p.Columns()), Engine: p.Engine().String(), Warnings: len(p.Warnings()),
	}
	for _, w := range wires {
		if w.Kind != kernel.Computed && w.Kind != kernel.Const {
			s.Inputs++
		}
	}
	return s
}

func (s stats) String() string {
	return fmt.Sprintf("wires: %d\ncolumns: %d\nengine: %s\nnodes: %d (%d as columns, %d row by row)\n",
		s.Wires, s.Outputs, s.Engine, s.Nodes, s.ColumnNodes, s.RowNodes)
}
