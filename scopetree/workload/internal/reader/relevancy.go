package reader

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// relevancyOf finds an op's 'relevancy', which may stand by itself or under 'evaluations'.
func (r *reader) relevancyOf(keys entries) *yaml.Node {
	nested := r.only(keys.get("evaluations"), "'evaluations'", "relevancy").get("relevancy")
	if nested != nil && keys.get("relevancy") != nil {
		r.fail(nested, "the op has 'relevancy' twice")
	}
	return cmp.Or(nested, keys.get("relevancy"))
}

func (r *reader) relevancy(op *plan.Op, keys entries) {
	n := r.relevancyOf(keys)
	if n == nil {
		return
	}
	es := r.only(n, "'relevancy'", "actual", "expected", "k", "r", "functions")
	for _, key := range []string{"actual", "expected", "k"} {
		if r.condition(es.get(key)).Value == "" {
			r.fail(n, "'relevancy' needs '%s', as in {actual: id, expected: neighbors, k: 10}", key)
			return
		}
	}
	if op.Batch > 0 {
		r.fail(n, "an op that stores batches has no rows for 'relevancy' to score")
	}
	op.Gauges = r.scores(n)
	actual := r.condition(es.get("actual"))
	rel := &plan.Relevancy{
		Actual: actual.Value, Scores: len(op.Gauges),
		Expected: r.condition(es.get("expected")), K: r.condition(es.get("k")), R: r.condition(es.get("r")),
	}
	// The path of a capture is followed afresh, since the capture passes over the rows that lack the id.
	at := slices.IndexFunc(op.Captures, func(c plan.Capture) bool {
		return c.Wire == actual.Value && c.Fold == "" && slices.Contains(c.Path, "*")
	})
	if at >= 0 {
		rel.Path = op.Captures[at].Path
	} else {
		c := r.capture(entry{"actual", &yaml.Node{Kind: yaml.ScalarNode, Value: "actual"}, es.get("actual")})
		if rel.Path = c.Path; c.Fold != "" {
			r.failAt(actual.Offset, "'actual' names the ids of a reply, so it cannot take their %s", c.Fold)
		}
		if slices.Contains(r.takenBy(op), actual.Value) {
			rel.Wire = actual
		}
	}
	r.checkWindow(rel)
	op.Relevancy = rel
}

// checkWindow refuses a k or an r that is written as a number, and is out of range. The run checks any other.
func (r *reader) checkWindow(rel *plan.Relevancy) {
	k, err := strconv.ParseFloat(rel.K.Value, 64)
	if err != nil {
		return
	}
	if k < 1 || k != float64(int32(k)) {
		r.failAt(rel.K.Offset, "'k' must be a whole number above 0, not '%s'", rel.K.Value)
	}
	if rows, err := strconv.ParseFloat(rel.R.Value, 64); err == nil && rows < k {
		r.failAt(rel.R.Offset, "'r' is the number of rows in which the %s true ids are sought, so it cannot be %s", rel.K.Value, rel.R.Value)
	}
}

// scores gives a gauge for each of the functions of a 'relevancy', which may be nil.
func (r *reader) scores(relevancy *yaml.Node) (all []plan.Gauge) {
	if relevancy == nil {
		return nil
	}
	known := []string{plan.Recall, plan.Precision, plan.F1, plan.ReciprocalRank, plan.AveragePrecision, plan.NDCG}
	list := r.members(relevancy, "'relevancy'").get("functions")
	if list == nil {
		return []plan.Gauge{{Name: plan.Recall, Kind: plan.Score}}
	}
	for _, item := range items(list) {
		g := plan.Gauge{Name: scoreNamed(r.text(item).Value), Kind: plan.Score}
		if !slices.Contains(known, g.Name) {
			r.fail(item, "unknown function '%s'; 'relevancy' has: %s", item.Value, strings.Join(known, ", "))
		}
		if !slices.ContainsFunc(all, func(other plan.Gauge) bool { return other.Name == g.Name }) {
			all = append(all, g)
		}
	}
	if len(all) == 0 {
		r.fail(list, "'functions' is empty; leave it out for recall alone")
	}
	return all
}

// scoreNamed gives the name under which a function of a 'relevancy' is recorded.
func scoreNamed(name string) string {
	aliases := map[string]string{
		"mrr": plan.ReciprocalRank, "reciprocalrank": plan.ReciprocalRank,
		"ap": plan.AveragePrecision, "map": plan.AveragePrecision, "averageprecision": plan.AveragePrecision,
	}
	name = strings.ToLower(name)
	return cmp.Or(aliases[name], name)
}
