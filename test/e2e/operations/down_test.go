package operations

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/test/cluster"
	"nuwa.io/nuwa/test/promises"
	"nuwa.io/nuwa/test/scene"
)

func TestHarmlessWhenDown(t *testing.T) {
	s := newScene(t)
	placed := s.Deployment("placed", 2, scene.Coordinates("[{zone: A, rack: W-01}, {zone: B, rack: S-02}]")).Running()
	held := s.Deployment("held", 4, scene.Strategy("Alpha")).Running()
	held.Apply(scene.Image("app:v2")).WaitsAt("Alpha", scene.Counts{"app:v1": 3, "app:v2": 1})

	s.KillNuwa()
	plain := s.Deployment("plain", 2).Apply().Await(scene.ReadyPods(2))
	plain.Apply(scene.Image("app:v2")).Await(scene.Runs(scene.Counts{"app:v2": 2}), unrecorded)
	s.Refused(held.TryApply(scene.Image("app:v3")), "failed calling webhook")
	held.Stays(scene.Runs(scene.Counts{"app:v1": 3, "app:v2": 1}))
	outside := func(p *corev1.Pod) bool {
		return p.Spec.NodeName != s.NodeName("node1") && p.Spec.NodeName != s.NodeName("node4")
	}
	placed.Scale(6).Await(scene.ReadyPods(6), scene.Hosts(nil, outside))
	held.Scale(8).Await(scene.AtLeastReady(8))
	_, err := s.TryPlugin("doctor")
	s.Refused(err, "does not reach the webhook", "kubectl nuwa release")

	// Nuwa's own pods can be replaced while no replica answers.
	for _, args := range [][]string{{"rollout", "restart", "deployment/nuwa"}, {"rollout", "status", "deployment/nuwa", "--timeout=2m"}} {
		succeed(s, s.Cluster.Kubectl(t.Context(), append(args, "--namespace", cluster.Namespace)...))
	}
	s.StartNuwa()
	placed.Rests(scene.Hosts(scene.Counts{"node1": 3, "node4": 3}))
	held.WaitsAt("Alpha", scene.Counts{"app:v1": 7, "app:v2": 1})
}

const previewService = `
apiVersion: v1
kind: Service
metadata: {name: preview, annotations: {nuwa.io/preview-for: front}}
spec: {selector: {app: front}, ports: [{port: 80}]}`

func TestReleaseWhileDown(t *testing.T) {
	s := newScene(t)
	patient := scene.Settings(func(own *state.Settings) {
		own.MaxSurge, own.MaxUnavailable, own.ProgressDeadlineSeconds = new(intstr.FromInt32(2)), new(intstr.FromInt32(0)), new(int32(300))
	})
	shop := s.Deployment("shop", 3, scene.Strategy("Alpha"), scene.Spread("zone"), patient)
	ledger, agent := s.StatefulSet("ledger", 3, scene.Strategy("Alpha")), s.DaemonSet("agent", scene.Strategy("Alpha"))
	front := s.Deployment("front", 2, scene.Annotate(policy.BlueGreenKey, "0s"), scene.Annotate(policy.ServiceKey, "ports: [{port: 80}]"))
	_, err := s.TryKubectl(previewService, "apply", "--server-side", "--filename=-")
	s.Must(err)
	updated, own := []*scene.Workload{shop, ledger, agent, front}, map[string]state.Settings{}
	for _, w := range updated {
		own[w.Ref] = w.Running().Stored().Settings()
		w.Apply(scene.Image("app:v2"))
	}
	first := s.Deployment("first", 3, scene.Strategy("Alpha"), scene.Coordinates("[{zone: B}]")).Apply()
	for _, w := range append(updated, first) {
		w.Await(scene.Phase(state.Waiting))
	}
	s.Plugin("abort", shop.Ref)
	shop.Await(scene.Runs(scene.Counts{"app:v1": 3}), scene.Phase(state.Aborted))
	first.Await(scene.GatedPods(2))
	plain := s.Deployment("plain", 1).Apply()
	s.Kubectl("wait", "service/front", "service/preview", "--for=jsonpath={.spec.selector.pod-template-hash}", "--timeout=2m")

	s.KillNuwa()
	_, err = s.TryPlugin("release", plain.Ref)
	s.Refused(err, "not managed by Nuwa")
	_, err = s.TryPlugin("release", "-A")
	s.Refused(err, "cannot go with --namespace")
	before := shop.Stored().GetResourceVersion()
	s.Contains(s.Plugin("release", shop.Ref, "--dry-run"), "(dry run)", "is Aborted at Alpha")
	if shop.Stored().GetResourceVersion() != before {
		t.Error("a dry run changed the workload")
	}

	s.Contains(s.Plugin("release", shop.Ref), "now rolls out to every pod", "kubectl label deployment/shop -n "+s.Namespace+" nuwa.io/bypass-")
	s.Kubectl("label", agent.Ref, state.BypassLabel+"=true")
	if advice := s.Plugin("release", agent.Ref, "--dry-run"); strings.Contains(advice, "rollout undo") {
		t.Errorf("an undo could bring back what was mended under the label: %s", advice)
	}
	output := succeed(s, s.Cluster.Plugin(t.Context(), "release", "-A"))
	s.Contains(output, ledger.Ref, agent.Ref, "2 pods let through the gate", "Service front selects every revision", "service/preview deployment/front")
	if selectors := s.Kubectl("get", "services", "--output=jsonpath={.items[*].spec.selector}"); selectors != `{"app":"front"} {"app":"front"}` {
		t.Errorf("the Services select %s", selectors)
	}
	first.Await(scene.Zones(scene.Counts{"B": 3}), available, unrecorded)
	for _, w := range updated {
		w.Await(scene.Runs(scene.Counts{"app:v2": int(w.Stored().Replicas())}), scene.GatedPods(0), available, unrecorded)
		if diff := cmp.Diff(own[w.Ref], w.Stored().Settings()); diff != "" {
			t.Errorf("the settings of %s (-own +stored):\n%s", w.Ref, diff)
		}
	}
	sets, err := s.Client.AppsV1().ReplicaSets(s.Namespace).List(t.Context(), metav1.ListOptions{})
	s.Must(err)
	for _, set := range sets.Items {
		if set.Spec.MinReadySeconds != 0 {
			t.Errorf("ReplicaSet %s has minReadySeconds %d", set.Name, set.Spec.MinReadySeconds)
		}
	}
	// The settings are their former manager's again, so a change to one meets no conflict.
	shop.With(scene.Settings(func(own *state.Settings) { own.ProgressDeadlineSeconds = new(int32(400)) }))
	shop.Kubectl("apply", "--server-side", "--field-manager=user")

	s.StartNuwa()
	output, _ = s.TryPlugin("doctor")
	s.Contains(output, "statefulset/ledger -n "+s.Namespace, "nuwa.io/bypass-")
	from := s.Mark()
	for _, w := range []*scene.Workload{ledger, agent, first} {
		s.Kubectl("label", w.Ref, state.BypassLabel+"-")
		w.Rests(scene.Phase(state.Complete))
	}
	s.Settle()
	for _, w := range []*scene.Workload{ledger, agent, first} {
		s.Must(promises.Quiet(w.History(from)))
	}
	ledger.Apply(scene.Image("app:v3")).WaitsAt("Alpha", scene.Counts{"app:v2": 2, "app:v3": 1})
}
