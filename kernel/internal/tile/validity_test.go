package tile_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/tile"
)

func TestJudgeAgreesWithEncodingJSON(t *testing.T) {
	const document = `{"a\n\u00e9": [1, -0.5e+3, true, null, {}, []], "b": {"c": "d"}}`
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		i := r.IntN(len(document))
		j := r.IntN(len(document))
		text := document[:i] + document[j:j+r.IntN(2)] + document[i+r.IntN(2):]
		require.Equal(t, json.Valid([]byte(text)), tile.Judge([]tile.Piece{tile.Text(text)}) == tile.Always, text)
	}
}

func TestJudgeFollowsEveryWay(t *testing.T) {
	hole := []tile.Piece{&tile.Hole{}}
	between := func(before string, p tile.Piece, after string) tile.Verdict {
		return tile.Judge([]tile.Piece{tile.Text(before), p, tile.Text(after)})
	}
	assert.Equal(t, tile.Always, between("[", &tile.Projection{Separator: ",", Body: hole}, "]"))
	assert.Equal(t, tile.Sometimes, between("[1,", &tile.Projection{Separator: ",", Body: hole}, "]"))
	assert.Equal(t, tile.Sometimes, between("[", &tile.Projection{Separator: ";", Body: hole}, "]"))
	assert.Equal(t, tile.Always, between(`{"a":`, &tile.Branch{Then: hole, Else: hole}, "}"))
	assert.Equal(t, tile.Sometimes, between(`{"a":`, &tile.Branch{Then: hole}, "}"))
	assert.Equal(t, tile.Never, between(`{"a"`, &tile.Branch{Then: hole}, "}"))
	assert.Equal(t, tile.Unknown, between("[-", hole[0], "]"))
	assert.Equal(t, tile.Unknown, between("[", hole[0], ".5]"))
	assert.Equal(t, tile.Unknown, between(`"\u00`, &tile.Hole{InString: true}, `"`))
	assert.Equal(t, tile.Unknown, between("", &tile.Projection{Body: []tile.Piece{tile.Text("[")}}, "]"))
}
