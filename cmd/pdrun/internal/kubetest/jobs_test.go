// Package kubetest checks the Jobs of the examples and the manual against Kubernetes' own types. It is a module of its own,
// so that pdrun does not depend on them.
package kubetest

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	"sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

const example = "testdata/examples/cluster/job.yaml"

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../../../" + name)
	require.NoError(t, err)
	return string(text)
}

// decode is as strict as the API server: a field that is unknown, doubled or in the wrong case is an error.
func decode(text string) (job batch.Job, err error) {
	converted, err := yaml.YAMLToJSONStrict([]byte(text))
	if err != nil {
		return job, err
	}
	faults, err := json.UnmarshalStrict(converted, &job)
	return job, errors.Join(append(faults, err)...)
}

// indexedJob also checks what the types cannot: the values of the fields that make each pod one shard.
func indexedJob(t *testing.T, text string) batch.JobSpec {
	t.Helper()
	job, err := decode(text)
	require.NoError(t, err)
	assert.Equal(t, batch.SchemeGroupVersion.WithKind("Job"), job.GroupVersionKind())
	assert.Equal(t, new(batch.IndexedCompletion), job.Spec.CompletionMode)
	pod := job.Spec.Template.Spec
	assert.Equal(t, core.RestartPolicyNever, pod.RestartPolicy)
	require.Len(t, pod.Containers, 1)
	require.Len(t, pod.Volumes, 1)
	require.Len(t, pod.Containers[0].VolumeMounts, 1)
	assert.Equal(t, pod.Volumes[0].Name, pod.Containers[0].VolumeMounts[0].Name)
	require.NotNil(t, job.Spec.Completions)
	command := strings.Join(pod.Containers[0].Args, " ")
	assert.Regexp(t, fmt.Sprintf(`"\$JOB_COMPLETION_INDEX/%d"`, *job.Spec.Completions), command)
	assert.Contains(t, command, pod.Containers[0].VolumeMounts[0].MountPath+"/")
	return job.Spec
}

func TestJobsOfTheManual(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```yaml kubernetes\n(.*?)```").FindAllStringSubmatch(read(t, "docs/scaling-out.md"), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		indexedJob(t, block[1])
	}
}

func TestJobOfLoadRunsEveryPodAtOnceAndRetriesNone(t *testing.T) {
	job := indexedJob(t, read(t, example))
	assert.Equal(t, job.Completions, job.Parallelism)
	assert.Equal(t, new(int32(0)), job.BackoffLimitPerIndex)
}

func TestMistakesAreCaught(t *testing.T) {
	for _, mistake := range []string{"paralelism: 4", "Parallelism: 4", "parallelism: four", "completions: 4"} {
		_, err := decode(strings.Replace(read(t, example), "parallelism: 4", mistake, 1))
		assert.Error(t, err, mistake)
	}
}
