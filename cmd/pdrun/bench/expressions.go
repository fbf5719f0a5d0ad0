package main

import (
	"fmt"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/ext"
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

// celInputs is an activation without a map.
type celInputs struct{ cycle, tenant, operation ref.Val }

func (*celInputs) Parent() cel.Activation { return nil }

func (in *celInputs) ResolveName(name string) (any, bool) {
	switch name {
	case "cycle":
		return in.cycle, true
	case "tenant":
		return in.tenant, true
	case "operation":
		return in.operation, true
	}
	return nil, false
}

// ladderInCEL is one optimized expression. The hash, wrapping addition and xor are the host's.
func ladderInCEL() (ladderRun, error) {
	word := cel.UintType
	binary := func(name string, f cel.OverloadOpt) cel.EnvOption {
		return cel.Function(name, cel.Overload(name+"_uint", []*cel.Type{word, word}, word, f))
	}
	env, err := cel.NewEnv(ext.Bindings(), cel.Variable("cycle", word), cel.Variable("tenant", word), cel.Variable("operation", word),
		cel.Function("hash", cel.Overload("hash_uint", []*cel.Type{word}, word,
			cel.UnaryBinding(func(x ref.Val) ref.Val { return types.Uint(ladder.Hash(uint64(x.(types.Uint)))) }))),
		binary("add", cel.BinaryBinding(func(a, b ref.Val) ref.Val { return a.(types.Uint) + b.(types.Uint) })),
		binary("xor", cel.BinaryBinding(func(a, b ref.Val) ref.Val { return a.(types.Uint) ^ b.(types.Uint) })))
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(`
		cel.bind(ie, hash(add(cycle, tenant)), cel.bind(account, ie % 10000000u,
		cel.bind(re, hash(xor(account, operation)), cel.bind(pe, hash(add(ie, operation)),
		[account, re % 64u, pe % 8u, hash(add(re, pe))]))))`)
	if err := issues.Err(); err != nil {
		return nil, fmt.Errorf("compiling CEL: %w", err)
	}
	program, err := env.Program(ast, cel.EvalOptions(cel.OptOptimize))
	in := &celInputs{tenant: types.Uint(ladder.TenantSeed), operation: types.Uint(ladder.OperationSeed)}
	return func(into *ladder.Columns, start uint64) error {
		for row := range uint64(ladder.Rows) {
			in.cycle = types.Uint(start + row)
			result, _, err := program.Eval(in)
			if err != nil {
				return err
			}
			list := result.(traits.Indexer)
			for i := range into {
				into[i][row] = uint64(list.Get(types.Int(i)).(types.Uint))
			}
		}
		return nil
	}, err
}
