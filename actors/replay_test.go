package actors_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// batches is a driver that notes the first and last value of each call.
type batches struct{ sent []string }

func (b *batches) Open(context.Context, []*workload.Op) (driver.Session, error) { return b, nil }
func (*batches) Close() error                                                   { return nil }

func (b *batches) Do(_ context.Context, _ int, args []kernel.Value) (driver.Reply, error) {
	b.sent = append(b.sent, fmt.Sprint(args[0], "-", args[len(args)-1]))
	return driver.Reply{}, nil
}

func TestAReplayRunsTheBatchThatHoldsTheCycle(t *testing.T) {
	const src = "phases: {p: {start: 3, cycles: 25, ops: {a: {copy: t, columns: [cycle], batch: 10}}}}"
	for cycle, want := range map[uint64]string{3: "3-12", 12: "3-12", 13: "13-22", 27: "23-27", 2: "2-2", 28: "28-28"} {
		d, notes := &batches{}, ""
		_, err := runLoad(t, d, src, actors.Load{OnlyCycle: &cycle, Note: func(text string) { notes += text }})
		require.NoError(t, err)
		assert.Equal(t, []string{want}, d.sent, cycle)
		assert.Equal(t, cycle == 2 || cycle == 28, strings.Contains(notes, "would not reach cycle"), cycle)
	}
}

func TestATraceShowsEachExchangeAsText(t *testing.T) {
	t.Setenv("TOKEN", "hunter2")
	d := &echo{answer: func(_ context.Context, stmt string) (string, error) {
		if stmt == "1" {
			return "no\x1b[2J\r\nway", &driver.Error{Name: "Refused", Err: errors.New("go away")}
		}
		return stmt, nil
	}}
	var trace strings.Builder
	_, err := runLoad(t, d, "params: {token: 'env:TOKEN'}\nphases: {p: {ops: {a: 'x {token}', b: '{cycle}'}}}", actors.Load{Trace: &trace})
	require.ErrorContains(t, err, "go away")
	assert.Equal(t, "> a [***]\n< ok\n< x ***\n> b [1]\n< Refused: go away\n< no\ufffd[2J\n< way\n", trace.String())
}

func TestADryRunHidesSecrets(t *testing.T) {
	var out strings.Builder
	_, err := runLoad(t, &echo{}, "params: {token: hunter2}\nops: {a: '{token}'}", actors.Load{DryRun: &out})
	require.NoError(t, err)
	assert.Equal(t, "a [***]\n", out.String())
}
