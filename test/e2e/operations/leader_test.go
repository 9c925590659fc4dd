package operations

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/test/cluster"
	"nuwa.io/nuwa/test/promises"
	"nuwa.io/nuwa/test/scene"
)

// dethrone gives the Lease to a holder that does nothing, as a dead leader does until its Lease runs out. Admission
// goes on. The function that it gives lets a replica lead again.
func dethrone(s *scene.Scene) (restore func()) {
	holder := func(name string, until time.Time) {
		patch := fmt.Appendf(nil, `{"spec":{"holderIdentity":%q,"leaseDurationSeconds":600,"renewTime":%q}}`, name, until.Format(metav1.RFC3339Micro))
		_, err := s.Client.CoordinationV1().Leases(cluster.Namespace).
			Patch(context.WithoutCancel(s.T.Context()), "nuwa", types.MergePatchType, patch, metav1.PatchOptions{})
		s.Must(err)
	}
	awaitLeaders := func(n float64) {
		s.Eventually(func() error {
			if sum(s, "nuwa_leader ") != n {
				return errors.New("the leadership has not changed")
			}
			return nil
		})
	}
	awaitLeaders(1)
	holder("absent", time.Now().Add(10*time.Minute))
	awaitLeaders(0)
	restore = sync.OnceFunc(func() { holder("", time.Now()) })
	s.T.Cleanup(restore)
	return restore
}

// awaitGuard makes a change, and waits until the webhook has refused the native controller's answer to it.
func awaitGuard(s *scene.Scene, change func()) {
	const refusals = `nuwa_admission_duration_seconds_count{outcome="refused",route="/validate/replicasets"}`
	before := sum(s, refusals)
	change()
	s.Eventually(func() error {
		if sum(s, refusals) == before {
			return errors.New("the native controller has not been refused")
		}
		return nil
	})
}

func TestTemplatesChangeBetweenLeaders(t *testing.T) {
	s := newScene(t)
	shop := s.Deployment("shop", 6, scene.Strategy("Omega")).Running()
	shop.Apply(scene.Image("app:v2")).WaitsAt("Omega", scene.Counts{"app:v1": 3, "app:v2": 3})
	from, restore := s.Mark(), dethrone(s)

	// The gated pod of v3 is what the native controller should now remove, but it takes those of v2 for broken.
	shop.Apply(scene.Image("app:v3")).Await(scene.GatedPods(1))
	awaitGuard(s, func() { shop.Apply(scene.Image("app:v4")) })
	shop.Throughout(from, scene.ReadyPods(6))
	restore()
	shop.WaitsAt("Omega", scene.Counts{"app:v1": 3, "app:v4": 3})
}

func TestAScaleToOneAndANewTemplateBetweenLeaders(t *testing.T) {
	s := newScene(t)
	shop := s.Deployment("shop", 3, scene.Strategy("Alpha")).Running()
	shop.Apply(scene.Image("app:v2")).WaitsAt("Alpha", scene.Counts{"app:v1": 2, "app:v2": 1})
	restore := dethrone(s)
	shop.Apply(scene.Image("app:v3")).Await(scene.GatedPods(1))
	awaitGuard(s, func() { shop.Scale(1) })
	shop.Apply(scene.Image("app:v4"))
	restore()
	shop.WaitsAt("Alpha", scene.Counts{"app:v1": 1, "app:v4": 1})
}

func TestOptingOutOfBlueGreenBetweenLeaders(t *testing.T) {
	s := newScene(t)
	front := s.Deployment("front", 2).Running()
	front.Apply(scene.Annotate(policy.BlueGreenKey, "1h"), scene.Annotate(policy.ServiceKey, "ports: [{port: 80}]"), scene.Image("app:v2"))
	front.WaitsAt("Alpha", scene.Counts{"app:v1": 2, "app:v2": 2})
	restore := dethrone(s)
	awaitGuard(s, func() { front.Apply(scene.OptOut) })
	front.Await(scene.Runs(scene.Counts{"app:v1": 1, "app:v2": 2}), scene.ReadyPods(3))
	restore()
	front.Rests(scene.Runs(scene.Counts{"app:v2": 2}))
}

func TestANewLeaderGoesOnWithASwitchAndASoak(t *testing.T) {
	s := newScene(t)
	front := s.Deployment("front", 2, scene.Annotate(policy.BlueGreenKey, "1h"), scene.Annotate(policy.ServiceKey, "ports: [{port: 80}]"),
		scene.Strategy("Release")).Running()
	shop := s.Deployment("shop", 3, scene.Annotate(policy.SoakKey, "1h")).Running()
	shop.Apply(scene.Image("app:v2")).Await(scene.Reason(state.ReasonSoaking), scene.Runs(scene.Counts{"app:v1": 2, "app:v2": 1}))
	front.Apply(scene.Image("app:v2")).Await(func(m promises.Moment) error {
		if m.Status.Traffic == nil || m.Status.Traffic.SwitchedAt.IsZero() {
			return errors.New("the Service has not switched")
		}
		return nil
	})
	soaked, switched, from := shop.Status().HealthySince, front.Status().Traffic.SwitchedAt, s.Mark()

	dethrone(s)()
	s.Settle()
	front.Throughout(from, scene.Runs(scene.Counts{"app:v1": 2, "app:v2": 2}))
	if !shop.Status().HealthySince.Equal(soaked) || !front.Status().Traffic.SwitchedAt.Equal(switched) {
		t.Errorf("a clock has started again: %+v and %+v", shop.Status(), front.Status().Traffic)
	}
	front.Apply(scene.Annotate(policy.BlueGreenKey, "0s")).Rests(scene.Runs(scene.Counts{"app:v2": 2}))
	shop.Apply(scene.Annotate(policy.SoakKey, "0s")).Rests(scene.Runs(scene.Counts{"app:v2": 3}))
}
