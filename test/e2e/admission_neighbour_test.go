package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/test/cluster"
	"nuwa.io/nuwa/test/promises"
	"nuwa.io/nuwa/test/scene"
)

// mirrorAndMesh adds a container, and points every image at a mirror.
func mirrorAndMesh(template *corev1.PodTemplateSpec) {
	spec := &template.Spec
	if !slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool { return c.Name == "mesh" }) {
		spec.Containers = append(spec.Containers, corev1.Container{Name: "mesh", Image: "mesh:v1"})
	}
	for i, c := range spec.Containers {
		spec.Containers[i].Image = "mirror/" + strings.TrimPrefix(c.Image, "mirror/")
	}
}

func TestAdmissionBesideAnotherWebhook(t *testing.T) {
	t.Parallel()
	for _, other := range []scene.Webhook{{}, {Reinvoked: true}, {AfterNuwa: true}, {AfterNuwa: true, Reinvoked: true}} {
		t.Run(fmt.Sprintf("after=%t reinvoked=%t", other.AfterNuwa, other.Reinvoked), func(t *testing.T) {
			s, apply := newScene(t), []string{"apply", "--server-side"}
			shop := injectedShop(s, policy.Deployment)
			s.OtherWebhook(other, mirrorAndMesh)
			runInjected(shop, apply, "shipper", "app", "mesh")
			stable := shop.Stored().Template()

			shop.With(scene.Image("app:v2")).Kubectl(apply...)
			shop.WaitsAt("Alpha", scene.Counts{"mirror/app:v1": 1, "mirror/app:v2": 1}).Await(hasContainers("shipper", "app", "mesh"))
			shop.CheckNoDiff("--server-side")

			shop.With(scene.Image("app:v1")).Kubectl(apply...)
			shop.Rests(scene.Phase(state.Complete), scene.Runs(scene.Counts{"mirror/app:v1": 2}))
			if diff := cmp.Diff(stable, shop.Stored().Template()); diff != "" {
				t.Errorf("a revert does not give the stable template (-stable +got):\n%s", diff)
			}
		})
	}
}

func TestAdmissionOfAWebhookInstalledInAHold(t *testing.T) {
	t.Parallel()
	for _, other := range []scene.Webhook{{Reinvoked: true}, {AfterNuwa: true}} {
		t.Run(fmt.Sprintf("after=%t", other.AfterNuwa), func(t *testing.T) {
			s := newScene(t)
			shop := s.Deployment("shop", 2, scene.Strategy("Release"), scene.Annotate(policy.SoakKey, "1s")).Running()
			shop.Apply(scene.Image("app:neverready")).Await(scene.Runs(scene.Counts{"app:v1": 2, "app:neverready": 1}))
			s.OtherWebhook(other, mirrorAndMesh)
			s.Eventually(func() error { // from here on only the controller writes
				now := shop.Now()
				if now.Status.Phase == state.Complete {
					return nil
				}
				s.SetBehavior(cluster.Healthy, now.Select(promises.Scheduled, scene.Running("app:neverready"))...)
				return fmt.Errorf("the status is %s", now.Status.Encode())
			})
			shop.Rests(hasContainers("app"), scene.Runs(scene.Counts{"app:neverready": 2}))
		})
	}
}
