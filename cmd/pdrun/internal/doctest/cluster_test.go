//go:build unix

package doctest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/fiber/report"
)

const (
	clusterExamples = "testdata/examples/cluster"
	shards          = 4
	products        = 1001 // The shards cannot have equal shares.
)

// A cluster is a folder that holds the examples for schedulers, and a server that counts the load that they send.
type cluster struct {
	t        *testing.T
	ctx      context.Context
	dir      string
	params   string // Points the workload at the server, and shortens it.
	mu       sync.Mutex
	arrivals map[string]int
}

func newCluster(t *testing.T) *cluster {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	c := &cluster{t: t, ctx: ctx, dir: t.TempDir(), arrivals: map[string]int{}}
	require.NoError(t, os.CopyFS(c.dir, os.DirFS(filepath.Join(checkout, clusterExamples))))
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.arrivals[r.URL.Path]++
	}))
	t.Cleanup(server.Close)
	// The grace keeps a shard that a busy machine starts late from missing ops.
	c.params = fmt.Sprintf("base_url=%s products=%d read.grace=1h", server.URL, products)
	return c
}

func (c *cluster) command(env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.ctx, args[0], args[1:]...)
	cmd.Dir = c.dir
	cmd.Env = slices.Concat(os.Environ(), []string{"PATH=" + programs + ":" + os.Getenv("PATH"), "SHARD_LEAD=2"}, env)
	return cmd
}

func (c *cluster) assertSentOnce(cycles int) {
	c.t.Helper()
	want := map[string]int{}
	for cycle := range cycles {
		want[fmt.Sprint("/products/", cycle)] = 1
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	assert.Equal(c.t, want, c.arrivals)
}

func (c *cluster) assertMerges(run string) {
	c.t.Helper()
	out, err := c.command(nil, "sh", "-c", "pdrun report merge results/"+run+"/part-*.json --report all.json").CombinedOutput()
	require.NoError(c.t, err, "%s", out)
	file, err := os.Open(filepath.Join(c.dir, "all.json"))
	require.NoError(c.t, err)
	defer file.Close()
	whole, err := report.ReadJSON(file)
	require.NoError(c.t, err)
	assert.Equal(c.t, uint64(products), whole.Phases[0].Count)
}

// pod runs a Job's command as its pod would, with each key of swaps replaced. The module kubetest checks the rest of the Job.
func (c *cluster) pod(manifest string, swaps map[string]string, index int, env ...string) (output string, err error) {
	var job struct {
		Spec struct {
			Template struct {
				Spec struct {
					Containers []struct{ Command, Args []string }
				}
			}
		}
	}
	if err := yaml.Unmarshal([]byte(manifest), &job); err != nil {
		return "", err
	}
	container := job.Spec.Template.Spec.Containers[0]
	for old, with := range swaps {
		if !strings.Contains(container.Args[0], old) {
			return "", fmt.Errorf("the Job's command lacks %s", old)
		}
		container.Args[0] = strings.ReplaceAll(container.Args[0], old, with)
	}
	env = append(env, fmt.Sprint("JOB_COMPLETION_INDEX=", index), "JOB_UID=uid")
	out, err := c.command(env, slices.Concat(container.Command, container.Args)...).CombinedOutput()
	return string(out), err
}

func TestJobOfLoad(t *testing.T) {
	t.Parallel()
	c, job := newCluster(t), read(t, clusterExamples+"/job.yaml")
	swaps := map[string]string{`"/results/`: `"results/`, "base_url=http://shop:8080": c.params}

	out, err := c.pod(job, swaps, 0, "SHARD_PATIENCE=0")
	assert.Error(t, err)
	assert.Contains(t, out, "not all 4 shards were running")
	c.assertSentOnce(0)

	var pods sync.WaitGroup
	for index := range shards {
		pods.Go(func() {
			out, err := c.pod(job, swaps, index)
			assert.NoError(t, err, out)
		})
	}
	pods.Wait()
	c.assertMerges("uid")

	// A pod that was killed leaves no report.
	require.NoError(t, os.Remove(filepath.Join(c.dir, "results/uid/part-2.json")))
	out, err = c.pod(job, swaps, 2)
	assert.Error(t, err)
	assert.Contains(t, out, "a second start would send its ops again")
	c.assertSentOnce(products)
}

func TestJobOfADataSet(t *testing.T) {
	c, blocks := newCluster(t), parse(read(t, "docs/scaling-out.md")).blocks
	job := blocks[slices.IndexFunc(blocks, func(b block) bool { return b.label == "kubernetes" })].text
	require.NoError(t, os.WriteFile(filepath.Join(c.dir, "users.polydat"), []byte(read(t, "testdata/examples/users.polydat")), 0o600))
	out, err := c.pod(job, map[string]string{"10G": "640", "/data/": ""}, 63)
	require.NoError(t, err, out)
	last, err := c.command(nil, "sh", "-c", "pdrun run users.polydat --start 630 --cycles 10 --out last.parquet && cmp last.parquet users-63.parquet").CombinedOutput()
	assert.NoError(t, err, "%s", last)
}

func TestJobArray(t *testing.T) {
	t.Parallel()
	c, slurm := newCluster(t), startSlurm(t, shards)
	job, err := c.command(slurm, append([]string{"sbatch", "--parsable", "--wait", "array.sh", "load.yaml"}, strings.Fields(c.params)...)...).CombinedOutput()
	logs, _ := c.command(nil, "sh", "-c", "cat slurm-*.out").CombinedOutput() // They only explain a failure.
	require.NoError(t, err, "%s%s", job, logs)
	c.assertSentOnce(products)
	c.assertMerges(strings.TrimSpace(string(job)))
}
