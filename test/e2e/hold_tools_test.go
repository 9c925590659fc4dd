package e2e

import (
	"fmt"
	"strings"
	"testing"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/test/scene"
)

// replaceManifest tries again when a controller's write comes between kubectl's read and its own write.
func replaceManifest(w *scene.Workload) {
	for range 20 {
		if _, err := w.TryKubectl("replace"); err == nil {
			return
		}
	}
	w.Kubectl("replace")
}

func TestHoldSurvivesTheUsersTools(t *testing.T) {
	t.Parallel()
	kubectl := func(args ...string) func(*scene.Workload) { return func(w *scene.Workload) { w.Kubectl(args...) } }
	// Values of the user's own in the fields that the hold takes over are what could conflict.
	ownSettings := scene.Settings(func(s *state.Settings) {
		s.Type, s.Partition, s.ProgressDeadlineSeconds = "RollingUpdate", new(int32(0)), new(int32(300))
	})
	for name, tool := range map[string]struct {
		kinds         []policy.Kind
		create, write func(*scene.Workload)
	}{
		"client-side": {scaledKinds, kubectl("apply"), kubectl("apply")},
		"server-side": {stagedKinds, kubectl("apply", "--server-side"), kubectl("apply", "--server-side")},
		"replace":     {scaledKinds, kubectl("create"), replaceManifest},
		"helm":        {scaledKinds, func(w *scene.Workload) { w.Helm() }, func(w *scene.Workload) { w.Helm() }},
	} {
		t.Run(name, func(t *testing.T) {
			forKinds(t, tool.kinds, func(s *scene.Scene, kind policy.Kind) {
				w := betaOfTwo(s, kind).With(rollingWindow("1", "1"), ownSettings)
				if kind == policy.DaemonSet {
					w.With(rollingWindow("0", "1"))
				}
				tool.create(w)
				own := w.Rests(scene.Runs(v1v2(4, 0))).Stored().Settings()
				tool.write(w.With(toV2))
				w.WaitsAt("Beta", v1v2(2, 2)).CheckQuiet(func() { tool.write(w) }).WaitsAt("Beta", v1v2(2, 2))
				if name == "server-side" {
					w.CheckNoDiff("--server-side")
				}
				tool.write(w.With(scene.Strategy("Release")))
				w.Rests(scene.Runs(v1v2(0, 4))).CheckQuiet(func() { tool.write(w) })
				checkSettings(s, w.Stored().Settings(), own)
			})
		})
	}
}

// What docs/rollouts.md says of other tools.
func TestWhatOtherToolsShowInAHold(t *testing.T) {
	forKinds(t, stagedKinds, func(s *scene.Scene, kind policy.Kind) {
		w := betaOfTwo(s, kind).Helm().Rests(scene.Runs(v1v2(4, 0)))
		w.With(toV2).Helm().WaitsAt("Beta", v1v2(2, 2)).Stays(scene.ReadyPods(4))
		row := map[policy.Kind]string{policy.Deployment: "shop 4/4 2 2 ", policy.StatefulSet: "shop 4/4 ", policy.DaemonSet: "shop 4 4 4 2 4 "}[kind]
		s.Eventually(func() error {
			if got := strings.Join(strings.Fields(s.Kubectl("get", w.Ref)), " "); !strings.Contains(got, row) {
				return fmt.Errorf("kubectl get shows %q, want %q", got, row)
			}
			return nil
		})
		switch kind {
		case policy.StatefulSet:
			s.Contains(s.Kubectl("rollout", "status", w.Ref), "partitioned roll out complete")
			w.Helm("--wait").WaitsAt("Beta", v1v2(2, 2))
			return
		case policy.Deployment:
			_, err := s.TryKubectl("", "rollout", "status", w.Ref, "--timeout=1s")
			s.Refused(err, "timed out")
		case policy.DaemonSet:
			_, err := s.TryKubectl("", "rollout", "status", w.Ref)
			s.Refused(err, "only available for RollingUpdate strategy type")
		}
		_, err := w.TryHelm("--wait", "--timeout=2s")
		s.Refused(err, "deadline exceeded")
		w.WaitsAt("Beta", v1v2(2, 2))
	})
}

func TestHelmRollbackOnFailureRevertsTheCanary(t *testing.T) {
	s := newScene(t)
	shop := betaOfTwo(s, policy.Deployment).Helm().Rests(scene.Runs(v1v2(4, 0)))
	_, err := shop.With(toV2).TryHelm("--rollback-on-failure", "--timeout=2s")
	s.Refused(err, "deadline exceeded")
	shop.Rests(scene.Runs(v1v2(4, 0)), scene.Phase(state.Complete))
}
