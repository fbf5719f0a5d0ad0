package partition

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/libm"
)

// parseRecipe gives a recipe's weights as percentages.
func parseRecipe(text string) ([]float64, error) {
	name, args, _ := strings.Cut(text, ":")
	if strings.Count(args, ",") >= maxCount {
		return nil, errTooMany
	}
	weights, err := recipe(strings.TrimSpace(name), strings.Split(args, ","))
	if err != nil {
		return nil, err
	}
	var sum float64
	for _, w := range weights {
		if sum += w; w < 0 || math.IsNaN(w) || math.IsInf(sum, 0) {
			return nil, errors.New("the weights must be finite and not negative")
		}
	}
	if sum == 0 {
		return nil, errors.New("the weights are all 0")
	}
	for i, w := range weights {
		weights[i] = w / sum * 100
	}
	return weights, nil
}

// term gives weight i of n, counting from 1, from the recipe's parameter x and the two weights before it.
type term func(i, n, x, last, beforeLast float64) float64

func recipe(name string, args []string) ([]float64, error) {
	switch name {
	case "ratios":
		return numbers(args, parseNumber)
	case "mul":
		return multiples(args)
	case "linear":
		return series(name, "N", args, func(_, _, _, _, _ float64) float64 { return 1 })
	case "front_heavy":
		return series(name, "N", args, func(i, n, _, _, _ float64) float64 { return n - i + 1 })
	case "back_heavy":
		return series(name, "N", args, func(i, _, _, _, _ float64) float64 { return i })
	case "ln":
		return series(name, "N", args, func(i, _, _, _, _ float64) float64 { return libm.Log(1 + i) })
	case "fib":
		return series(name, "N", args, func(i, _, _, last, beforeLast float64) float64 { return max(i, last+beforeLast) })
	case "bin":
		return series(name, "N", args, func(i, n, _, last, _ float64) float64 {
			if i == 1 {
				return 1
			}
			return last * (n - i + 1) / (i - 1)
		})
	case "geom":
		return series(name, "N,R", args, func(i, _, ratio, last, _ float64) float64 {
			if i == 1 {
				return 1
			}
			return last * ratio
		})
	case "zipf":
		return series(name, "S,N", args, func(i, _, s, _, _ float64) float64 { return 1 / libm.Pow(i, s) })
	case "pareto":
		return series(name, "A,N", args, func(i, _, a, _, _ float64) float64 { return libm.Pow(1/i, a) })
	default:
		return nil, fmt.Errorf("unknown recipe %.40q: use linear, ratios, mul, bin, fib, ln, geom, zipf, pareto, "+
			"front_heavy or back_heavy", name)
	}
}

// series makes the weights of a recipe whose parameters are a count, N, and at most one other.
func series(name, params string, args []string, next term) (weights []float64, err error) {
	names := strings.Split(params, ",")
	if len(args) != len(names) {
		return nil, fmt.Errorf("write the recipe as %s:%s", name, params)
	}
	var n uint64
	var x, last, beforeLast float64
	for i, arg := range args {
		if names[i] == "N" {
			n, err = parseCount(arg)
		} else {
			x, err = parsePositive(arg)
		}
		if err != nil {
			return nil, err
		}
	}
	weights = make([]float64, n)
	for i := range weights {
		last, beforeLast = next(float64(i+1), float64(n), x, last, beforeLast), last
		weights[i] = last
	}
	return weights, nil
}

// multiples goes on until a term is a thousand times larger or smaller than the first.
func multiples(args []string) ([]float64, error) {
	const maxTerms, spread = 64, 1000
	xs, err := numbers(args, parsePositive)
	if err != nil {
		return nil, err
	}
	if len(xs) > 2 {
		return nil, errors.New("write the recipe as mul:R or mul:S,R")
	}
	first, ratio := 1.0, xs[len(xs)-1]
	if len(xs) == 2 {
		first = xs[0]
	}
	weights := []float64{first}
	for w := first; len(weights) < maxTerms && w >= first/spread && w < first*spread; {
		w *= ratio
		weights = append(weights, w)
	}
	return weights, nil
}

func numbers(args []string, parse func(string) (float64, error)) (xs []float64, err error) {
	xs = make([]float64, len(args))
	for i, arg := range args {
		if xs[i], err = parse(arg); err != nil {
			return nil, err
		}
	}
	return xs, nil
}

func parsePositive(text string) (float64, error) {
	x, err := parseNumber(text)
	if err == nil && x <= 0 {
		err = fmt.Errorf("%.40q must be above 0", text)
	}
	return x, err
}
