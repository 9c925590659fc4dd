package cluster

import (
	"os"
	"strings"
	"testing"
)

func TestARaceInAReplicaFailsTheRun(t *testing.T) {
	c := &Cluster{Dir: t.TempDir()}
	must(t, os.WriteFile(c.path("webhook-0.log"), []byte("{}\n"), 0o600))
	must(t, c.races())
	must(t, os.WriteFile(c.path("webhook-1.log"), []byte("WARNING: DATA RACE\nWrite at 0x1\n==================\n{}\n"), 0o600))
	if err := c.Stop(); err == nil || !strings.HasSuffix(err.Error(), "webhook-1.log shows a data race:\nWrite at 0x1\n") {
		t.Errorf("got %v", err)
	}
}
