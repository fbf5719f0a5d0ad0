package main

import (
	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"github.com/pdrun/pdrun/cmd/pdrun/bench/internal/ladder"
)

// ladderInExpr is one expression on a reused VM. Its ints wrap as u64 does; the hash and unsigned modulo are the host's.
func ladderInExpr() (ladderRun, error) {
	type inputs struct{ Cycle, Tenant, Operation int }
	env := &inputs{Tenant: ladder.TenantSeed, Operation: ladder.OperationSeed}
	program, err := expr.Compile(`
		let ie = hash(Cycle + Tenant); let account = umod(ie, 10000000);
		let re = hash(bitxor(account, Operation)); let pe = hash(ie + Operation);
		[account, bitand(re, 63), bitand(pe, 7), hash(re + pe)]`,
		expr.Env(env),
		expr.Function("hash", func(x ...any) (any, error) { return int(ladder.Hash(uint64(x[0].(int)))), nil }, new(func(int) int)),
		expr.Function("umod", func(x ...any) (any, error) { return int(uint64(x[0].(int)) % uint64(x[1].(int))), nil }, new(func(int, int) int)))
	var machine vm.VM
	return func(into *ladder.Columns, start uint64) error {
		for row := range uint64(ladder.Rows) {
			env.Cycle = int(start + row)
			list, err := machine.Run(program, env)
			if err != nil {
				return err
			}
			for i, x := range list.([]any) {
				into[i][row] = uint64(x.(int))
			}
		}
		return nil
	}, err
}
