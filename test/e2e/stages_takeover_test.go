package e2e

import (
	"errors"
	"testing"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/test/cluster"
	"nuwa.io/nuwa/test/promises"
	"nuwa.io/nuwa/test/scene"
)

func TestStagesTakeOverFromAStuckNativeUpdate(t *testing.T) {
	s := newScene(t)
	shop := s.Deployment("shop", 8).Running()
	shop.Apply(scene.Spread("zone"), scene.Image("app:neverready")).Await(scene.Runs(scene.Counts{"app:v1": 6, "app:neverready": 4}))
	from := s.Mark()
	shop.Apply(scene.Strategy("Release"), scene.Image("app:v2")).Rests(scene.Runs(scene.Counts{"app:v2": 8}))
	shop.Throughout(from, scene.AtLeastReady(6))
}

func TestOneReplicaTakesOverFromAStuckNativeUpdate(t *testing.T) {
	s := newScene(t)
	shop := s.Deployment("shop", 1).Running()
	shop.Apply(scene.Image("app:crash")).Await(scene.Runs(scene.Counts{"app:v1": 1, "app:crash": 1}))
	shop.Apply(scene.Strategy("Release")).Await(func(m promises.Moment) error { // the broken set now has the record too
		if !m.Workload.Observed() {
			return errors.New("the opt-in has not been observed")
		}
		return nil
	})
	shop.Apply(toV2).Rests(scene.Runs(scene.Counts{"app:v2": 1}))
}

func TestAFullFirstRolloutThatServesIsStable(t *testing.T) {
	s := newScene(t)
	shop := s.Deployment("shop", 4, scene.Strategy("Alpha"), scene.Annotate(policy.FirstRolloutKey, "full"), scene.Image("app:neverready"))
	s.SetBehavior(cluster.Healthy, shop.Apply().Await(scene.Runs(scene.Counts{"app:neverready": 4})).Now().Pods[:3]...)
	shop.Await(func(m promises.Moment) error {
		if m.Workload.ReadyPods() != 3 {
			return errors.New("its status does not show three Ready pods")
		}
		return nil
	})
	shop.Apply(scene.Image("app:v2")).WaitsAt("Alpha", scene.Counts{"app:neverready": 3, "app:v2": 1})
}

func TestAStatefulSetWithNoPartitionRecoversByRevert(t *testing.T) {
	s := newScene(t)
	ledger := s.StatefulSet("ledger", 3, scene.Strategy("Release"), scene.Settings(func(own *state.Settings) { own.Type = "RollingUpdate" })).Running()
	ledger.Apply(scene.Image("app:v2")).Rests(scene.Runs(scene.Counts{"app:v2": 3}))
	s.SetBehavior(cluster.Crash, ledger.Now().Pods[0])
	ledger.Await(scene.ReadyPods(2))
	from := s.Mark()
	ledger.Apply(scene.Image("app:v1")).Rests(scene.Runs(scene.Counts{"app:v1": 3}))
	ledger.Throughout(from, func(m promises.Moment) error {
		if len(m.Pods) == 3 && promises.Ready(m.Pods[0]) && scene.ImageOf(m.Pods[0]) == "app:v2" {
			return errors.New("the broken pod was made again from the revision that broke it")
		}
		return nil
	})
	if partition := ledger.Stored().Settings().Partition; partition != nil {
		t.Errorf("the partition %d is left behind", *partition)
	}
}

func TestARecreatedStatefulSetSeesThePodsThatItAdopts(t *testing.T) {
	s := newScene(t)
	ledger := s.StatefulSet("ledger", 3).Running()
	s.Watcher.Excuse(ledger.Now().Pods...) // they have no owner for a moment
	s.Kubectl("delete", "--cascade=orphan", ledger.Ref)
	ledger.Apply(scene.Strategy("Release"), scene.Image("app:v2")).Rests(scene.Runs(scene.Counts{"app:v2": 3}))
}
