package library

import "github.com/pdrun/pdrun/kernel/internal/value"

func arithSamples() samples {
	words := []sample{with(0), with(1), with(7), with(64), with(10_000_000), with(1<<40 + 1), with(-3)}
	folds := []sample{with(), with().on(value.U64), with().on(value.U64, value.U64, value.U64)}
	return samples{
		"add": words, "mul": words, "div": words, "mod": words, "const_u64": words, "const_bool": words,
		"sum": folds, "product": folds, "min": folds, "max": folds,
		"const_f64":        {with(1.5)},
		"clamp":            {with(10, 1<<40), with(2, 1)},
		"in_range":         {with(0, 5).small(6)},
		"is_one_of":        {with(0, 1).small(2)},
		"is_positive":      {with("count")},
		"required":         {with("count")},
		"fixed_values_u64": {with(4), with(4, 5, 6), with().refused("at least one")},
		"mixed_radix":      {with(0), with(7), with(12, 0), with(1, 8, 1<<40+1, 3), with(0, 2).refused("last radix")},
		"pow_mod": {
			with(16807, 1<<31-1), with(7, 1), with(0, 10), with(-2, 1<<32), with(3, 1<<32+1), with(-5, -59),
			with(2, 0).refused("above 0"),
		},
	}
}
