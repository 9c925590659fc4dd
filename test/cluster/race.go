package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
)

// racing reports whether this program has the race detector, in which case Nuwa's programs are built with it too.
func racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// races gives the first report of the race detector in each replica's log. A replica that is killed has no exit
// status to show it.
func (c *Cluster) races() error {
	logs, err := filepath.Glob(c.path("webhook-*.log"))
	errs := []error{err}
	for _, log := range logs {
		text, err := os.ReadFile(log)
		if _, report, found := bytes.Cut(text, []byte("WARNING: DATA RACE")); found {
			report, _, _ = bytes.Cut(report, []byte("=================="))
			err = fmt.Errorf("%s shows a data race:%s", filepath.Base(log), report)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
