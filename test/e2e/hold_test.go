package e2e

import (
	"fmt"
	"testing"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/test/scene"
)

func TestHoldSurvivesScaling(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		kind    policy.Kind
		changes []scene.Change
		// The workload goes from few replicas to many and back. Beta has atFew and atMany pods.
		few, atFew, many, atMany int
	}{
		"Deployment":          {policy.Deployment, nil, 10, 1, 40, 4},
		"placed Deployment":   {policy.Deployment, []scene.Change{groupsAAndB}, 10, 2, 40, 2},
		"StatefulSet":         {policy.StatefulSet, []scene.Change{parallelPods}, 5, 1, 12, 2},
		"ordered StatefulSet": {policy.StatefulSet, []scene.Change{groupsAAndB}, 4, 2, 7, 2},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			few, held := int32(test.few), v1v2(test.few-test.atFew, test.atFew)
			w := s.Build(test.kind, "shop", few, heldAtBeta).With(test.changes...).Running()
			w.Apply(toV2).WaitsAt("Beta", held)
			w.Scale(int32(test.many)).WaitsAt("Beta", v1v2(test.many-test.atMany, test.atMany))
			w.Scale(few).WaitsAt("Beta", held)
			w.Scale(0).Stays(scene.Runs(nil), scene.Reason(state.ReasonNoPods))
			w.Scale(few).WaitsAt("Beta", held).Stays(scene.Runs(held), scene.GatedPods(0))
		})
	}
}

func TestScalingDownInAHoldKeepsStablePods(t *testing.T) {
	t.Parallel()
	for name, before := range map[string][]scene.Change{"opted in before": {scene.Strategy("Omega")}, "opted in with the new image": nil} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			shop := s.Deployment("shop", 10, before...).Running()
			shop.Apply(toV2, scene.Strategy("Omega")).WaitsAt("Omega", v1v2(5, 5)).Await(deploymentAvailable)
			from := s.Mark()
			shop.Scale(2).WaitsAt("Omega", v1v2(1, 1))
			shop.Scale(1).WaitsAt("Omega", v1v2(1, 1)).Stays(scene.Runs(v1v2(1, 1)))
			shop.Scale(4).WaitsAt("Omega", v1v2(2, 2))
			shop.Scale(1).WaitsAt("Omega", v1v2(1, 1))
			for _, m := range shop.History(from) {
				if m.Count(scene.Running("app:v1")) == 0 {
					t.Fatalf("no stable pod was left with %d replicas", m.Workload.Replicas())
				}
			}
		})
	}
}

func TestOptingOutAtEachStage(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		kind    policy.Kind
		stage   string
		updated int
	}{
		{policy.Deployment, "Alpha", 1}, {policy.Deployment, "Beta", 2}, {policy.Deployment, "Omega", 4},
		{policy.StatefulSet, "Alpha", 1}, {policy.StatefulSet, "Beta", 2}, {policy.DaemonSet, "Beta", 2},
	} {
		t.Run(fmt.Sprint(test.kind, " ", test.stage), func(t *testing.T) {
			s := newScene(t)
			w := s.Build(test.kind, "shop", 4, groupsAAndB, scene.Strategy(test.stage)).Running()
			w.Apply(toV2).WaitsAt(test.stage, v1v2(4-test.updated, test.updated))
			w.Apply(scene.OptOut).Rests(scene.Runs(v1v2(0, 4))).CheckRestored()
			replicaSetsUnheld(s)
			now := w.Apply(toV3).Rests(scene.Runs(scene.Counts{"app:v3": 4})).Now()
			if w.CheckRestored(); now.Pods[0].Labels[state.ManagedLabel] != "" {
				t.Errorf("a new pod has the labels %v", now.Pods[0].Labels)
			}
		})
	}
}

func TestOptingOutOfAFirstRolloutLeavesNoGate(t *testing.T) {
	forKinds(t, stagedKinds, func(s *scene.Scene, kind policy.Kind) {
		w := s.Build(kind, "shop", 4, heldAtAlpha).Apply().WaitsAt("Alpha", v1v2(1, 0))
		w.Apply(scene.OptOut).Rests(scene.Runs(v1v2(4, 0))).CheckRestored()
	})
}

func TestEditedStatusNeverReleasesAHold(t *testing.T) {
	forKinds(t, stagedKinds, func(s *scene.Scene, kind policy.Kind) {
		w := s.Build(kind, "shop", 4, heldAtAlpha).Running()
		forged := w.Apply(toV2).WaitsAt("Alpha", v1v2(3, 1)).Status()
		forged.Phase, forged.Stage, forged.Approved, forged.StableRevision = state.Complete, "Release", "Release", forged.Revision
		edits := []string{
			fmt.Sprintf(`"nuwa.io/status":%q`, forged.Encode()), `"nuwa.io/status":"{"`, `"nuwa.io/status":null`,
			`"nuwa.io/record":"{"`, `"nuwa.io/status":null,"nuwa.io/record":null`,
		}
		for _, edit := range edits {
			w.Patch(`{"metadata":{"annotations":{`+edit+`}}}`).WaitsAt("Alpha", v1v2(3, 1))
		}
		w.Stays(scene.Runs(v1v2(3, 1)))
		// The bypass label lets an edit reach storage without the webhook.
		for _, edit := range edits {
			w.Patch(`{"metadata":{"labels":{"nuwa.io/bypass":"true"},"annotations":{` + edit + `}}}`)
			w.Patch(`{"metadata":{"labels":{"nuwa.io/bypass":null}}}`).WaitsAt("Alpha", v1v2(3, 1))
		}
		w.Stays(scene.Runs(v1v2(3, 1))).Promote("Release").Rests(scene.Runs(v1v2(0, 4)))
	})
}
