package pgimport

import (
	"math/big"
	"slices"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
)

// readPartitions requires each row to fit a partition, and one other than the default if it can.
func (t *table) readPartitions() {
	if !t.Partitioned {
		return
	}
	var leaves []*sqlexpr.Expr
	for _, p := range t.Partitions {
		leaves = append(leaves, sqlexpr.Join(sqlexpr.And, t.parse(p.SQL)))
	}
	// The remainders of a complete set of hash partitions add up to the whole, and so ask nothing of a row.
	shares, seen := map[string]*big.Rat{}, map[string]bool{}
	for _, leaf := range leaves {
		for _, e := range leaf.Args {
			if parent, share := hashShare(e); share != nil && !seen[e.SQL] {
				if seen[e.SQL] = true; shares[parent] != nil {
					share.Add(share, shares[parent])
				}
				shares[parent] = share
			}
		}
	}
	var named, defaults []*sqlexpr.Expr
	for _, leaf := range leaves {
		parts := slices.DeleteFunc(leaf.Args, func(e *sqlexpr.Expr) bool {
			parent, share := hashShare(e)
			return share != nil && shares[parent].IsInt()
		})
		leaf = sqlexpr.Join(sqlexpr.And, parts...)
		if slices.ContainsFunc(parts, func(e *sqlexpr.Expr) bool { return e.Kind == sqlexpr.Not && e.Args[0].Kind != sqlexpr.IsNull }) {
			defaults = append(defaults, leaf)
		} else {
			named = append(named, leaf)
		}
	}
	rest := &sqlexpr.Expr{Kind: sqlexpr.Literal, Text: "false", SQL: "false"}
	if len(defaults) > 0 {
		rest = sqlexpr.Join(sqlexpr.Or, defaults...)
	}
	t.require(sqlexpr.Choose(either, sqlexpr.Join(sqlexpr.Or, named...), rest), "it has no partition that could take the rows")
}

func hashShare(e *sqlexpr.Expr) (parent string, share *big.Rat) {
	if e.Kind != sqlexpr.Call || e.Text != "satisfies_hash_partition" || len(e.Args) < 3 {
		return "", nil
	}
	share, _ = new(big.Rat).SetString("1/" + e.Args[1].Text)
	return e.Args[0].SQL, share
}
