package postgres

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// negotiate offers each typing in turn, and then lets the server infer the types.
func (c *connection) negotiate(ctx context.Context, name, sql string) (*pgconn.StatementDescription, error) {
	var first error
	offers := typings(c.binding.kinds)
	if err := c.matchPlaces(ctx, sql, offers); err != nil {
		return nil, err
	}
	for _, oids := range offers {
		d, err := c.offer(ctx, name, sql, slices.Clone(oids))
		if len(oids) == 0 || !refusesTypes(err) {
			return d, err
		}
		first = cmp.Or(first, err)
	}
	own, oids := offers[0], make([]uint32, len(offers[0]))
	inferred, err := c.offer(ctx, "", sql, oids)
	if refusesTypes(err) {
		return nil, first
	} else if err != nil {
		return nil, err
	}
	// The server takes for text whatever it has no clue to, and would then hold that 10 < 9, or store 5 in JSON as "5".
	// In $1 + 1 it takes an int, which few values fit.
	var guessed []int
	for i, oid := range inferred.ParamOIDs[:len(own)] {
		if own[i] != 0 && (oid == pgtype.TextOID || oid == pgtype.Int4OID) {
			guessed = append(guessed, i)
		}
	}
	if err := c.restore(ctx, sql, oids, own, guessed); err != nil {
		return nil, err
	}
	return c.offer(ctx, name, sql, oids)
}

// matchPlaces offers an f32 as a real where its place is one: as a numeric, 0.1 would not equal the real that it was
// stored as. Elsewhere numeric is better, since the server keeps only six digits when it makes a numeric of a real.
// Likewise a timestamp has no zone where its place has none, or the server would move it into the session's.
func (c *connection) matchPlaces(ctx context.Context, sql string, offers [][]uint32) error {
	kinds := c.binding.kinds
	places := map[kind]uint32{kindReal: pgtype.Float4OID, kindTimestamp: pgtype.TimestampOID}
	if !slices.ContainsFunc(kinds, func(k kind) bool { return places[k] != 0 }) {
		return nil
	}
	for _, oids := range offers {
		probe := slices.Clone(oids)
		for i, k := range kinds {
			if places[k] != 0 {
				probe[i] = 0
			}
		}
		inferred, err := c.offer(ctx, "", sql, probe)
		if refusesTypes(err) {
			continue
		} else if err != nil {
			return err
		}
		for i, k := range kinds {
			if places[k] != 0 && inferred.ParamOIDs[i] == places[k] {
				oids[i] = places[k]
			}
		}
	}
	return nil
}

// restore gives some parameters their own types in oids, wherever the server takes them. It tries halves in turn.
func (c *connection) restore(ctx context.Context, sql string, oids, own []uint32, params []int) error {
	if len(params) == 0 {
		return nil
	}
	trial := slices.Clone(oids)
	for _, i := range params {
		trial[i] = own[i]
	}
	switch _, err := c.offer(ctx, "", sql, trial); {
	case err == nil:
		copy(oids, trial)
		return nil
	case sqlState(err) == "" || c.conn.IsClosed():
		return err
	case len(params) == 1:
		return nil
	}
	half := len(params) / 2
	if err := c.restore(ctx, sql, oids, own, params[:half]); err != nil {
		return err
	}
	return c.restore(ctx, sql, oids, own, params[half:])
}

func refusesTypes(err error) bool {
	code := sqlState(err)
	return code == undefinedFunction || code == ambiguousFunction || code == typeMismatch || code == cannotCast
}

// offer prepares with some types, and takes as text each parameter whose place says nothing of its type.
func (c *connection) offer(ctx context.Context, name, sql string, oids []uint32) (*pgconn.StatementDescription, error) {
	for {
		d, err := c.parse(ctx, name, sql, oids)
		if sqlState(err) != indeterminateType {
			return d, err
		}
		i := paramIndex(err.Error())
		if i < 0 || i >= len(oids) || oids[i] != 0 {
			return nil, err
		}
		oids[i] = pgtype.TextOID
	}
}
