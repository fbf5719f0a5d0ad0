//go:build unix

package doctest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

const slurmConf = `ClusterName=test
SlurmctldHost=%[1]s(127.0.0.1)
SlurmctldPort=%[3]d
SlurmdPort=%[4]d
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=%[2]s/munge.socket
StateSaveLocation=%[2]s/state
SlurmdSpoolDir=%[2]s/spool
SlurmctldPidFile=%[2]s/slurmctld.pid
SlurmdPidFile=%[2]s/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=%[1]s NodeAddr=127.0.0.1 CPUs=%[5]d
PartitionName=all Nodes=%[1]s Default=YES
`

// startSlurm starts a cluster of one node, which runs so many tasks at once, and gives the variables that lead to it.
func startSlurm(t *testing.T, tasks int) (env []string) {
	t.Helper()
	for _, program := range []string{"mungekey", "munged", "slurmctld", "slurmd", "sinfo", "sbatch"} {
		servertest.NeedProgram(t, program)
	}
	if os.Geteuid() != 0 {
		servertest.Need(t, errors.New("only root can start slurmd"))
	}
	host, err := os.Hostname()
	require.NoError(t, err)
	if address, err := net.ResolveIPAddr("ip4", host); err != nil || address.String() != "127.0.0.1" {
		servertest.Need(t, fmt.Errorf("slurmd listens on the address of %s, which is not 127.0.0.1", host))
	}
	host, _, _ = strings.Cut(host, ".")

	dir, err := os.MkdirTemp("", "slurm") // munged wants a socket that all users can reach, unlike one in t.TempDir.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	controller, controllerErr := servertest.FreePort()
	node, nodeErr := servertest.FreePort()
	conf := filepath.Join(dir, "slurm.conf")
	require.NoError(t, errors.Join(controllerErr, nodeErr, os.Chmod(dir, 0o755),
		os.WriteFile(conf, fmt.Appendf(nil, slurmConf, host, dir, controller, node, tasks), 0o600)))

	env = []string{"SLURM_CONF=" + conf}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(name, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
		return cmd
	}
	start := func(cmd *exec.Cmd, ready func() error) {
		daemon, err := servertest.Start(cmd, ready)
		require.NoError(t, err)
		t.Cleanup(daemon.Stop)
	}
	require.NoError(t, command("mungekey", "--create", "--keyfile="+dir+"/key").Run())
	start(command("munged", "--foreground", "--key-file="+dir+"/key", "--socket="+dir+"/munge.socket",
		"--pid-file="+dir+"/munged.pid", "--seed-file="+dir+"/seed"), func() error {
		_, err := os.Stat(dir + "/munged.pid")
		return err
	})
	start(command("slurmctld", "-D"), func() error { return command("sinfo").Run() })
	start(command("slurmd", "-D"), func() error {
		if state, err := command("sinfo", "-h", "-o", "%t").Output(); string(state) != "idle\n" {
			return errors.Join(fmt.Errorf("the node is %q", state), err)
		}
		return nil
	})
	return env
}
