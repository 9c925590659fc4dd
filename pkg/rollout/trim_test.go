package rollout

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// The sets are as old as their names say, and the Deployment has four replicas.
func TestTrim(t *testing.T) {
	for _, c := range []struct {
		name, pods, held string
		window           *state.Window
		unscaled         string
		want             string
	}{
		{name: "a younger set's gated pod", pods: "1 1 3 3 4g", held: "34", want: "4=0"},
		{name: "a stable set that is still held", pods: "1 1 1 1 3g", held: "13", want: "3=0"},
		{name: "a narrower window", pods: "1 1 1 3g 2u", held: "13", window: windowOf("0", "1"), want: "3=0"},
		{name: "surplus Ready pods, from a held set", pods: "1 1 1 3 3 4u", held: "34", want: "3=1 4=0"},
		{name: "nothing beyond the window", pods: "1 1 3 3", held: "3"},
		{name: "no set is misread", pods: "1 1 1 1 3g"},
		{name: "a scale comes first", pods: "1 1 3 3 4g", held: "34", unscaled: "14", want: "3=2"},
	} {
		s := world{pods: c.pods, replicas: new(int32(4)), unobserved: true, status: state.Status{Window: c.window}}.snapshot(t, policy.Deployment)
		for _, set := range s.ReplicaSets {
			if strings.Contains(c.held+"2", set.Name) {
				set.Spec.MinReadySeconds = heldMinReady
			}
			set.Annotations = map[string]string{workload.DesiredReplicasKey: strconv.Itoa(4 + strings.Count(c.unscaled, set.Name))}
		}
		if got := summarize(s, Decide(s)).Resize; got != c.want {
			t.Errorf("%s: resized %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAScaleToOneGoesOnBeforeTheNewSetExists(t *testing.T) {
	for pods, want := range map[string]string{
		"1 1 3g":  "1=1 3=0",
		"1 1 3":   "1=1 3=0",
		"1u 1u 3": "1=1 3=1", // the abandoned pod is the only one that serves
	} {
		s := world{pods: pods, replicas: new(int32(1)), unobserved: true}.snapshot(t, policy.Deployment)
		s.ReplicaSets = slices.DeleteFunc(s.ReplicaSets, func(set *appsv1.ReplicaSet) bool { return set.Name == "2" })
		if got := summarize(s, Decide(s)).Resize; got != want {
			t.Errorf("%s: resized %q, want %q", pods, got, want)
		}
	}
}

func TestOverdraws(t *testing.T) {
	type sets struct {
		before, after *appsv1.ReplicaSet
		owner         *appsv1.Deployment
	}
	for _, c := range []struct {
		name   string
		change func(sets)
		want   bool
	}{
		{"a Ready pod of four", func(sets) {}, true},
		{"a surplus one", func(s sets) { s.owner.Status.ReadyReplicas = 5 }, false},
		{"an unready one", func(s sets) { s.before.Status.ReadyReplicas = 1 }, false},
		{"within maxUnavailable", func(s sets) {
			s.owner.Spec.Strategy.RollingUpdate.MaxUnavailable = &windowOf("0", "25%").MaxUnavailable
		}, false},
		{"in a scale", func(s sets) { s.after.Annotations = map[string]string{workload.DesiredReplicasKey: "3"} }, false},
		{"of the newest set", func(s sets) { s.after.Spec.Template.ObjectMeta = stamped("2") }, false},
		{"of a set that is not held", func(s sets) { s.before.Spec.MinReadySeconds = 0 }, false},
		{"of one that was held a moment ago", func(s sets) { s.before.Spec.MinReadySeconds, s.before.Generation = 0, 1 }, true},
		{"under Recreate", func(s sets) {
			s.owner.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
		}, false},
	} {
		owner := world{own: ownWindow("1", "0")}.workload(policy.Deployment, 4)
		s := sets{before: &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(2)), MinReadySeconds: heldMinReady}}}
		s.before.Spec.Template.ObjectMeta, s.before.Status.ReadyReplicas = stamped("3"), 2
		s.after, s.owner = s.before.DeepCopy(), owner.Object().(*appsv1.Deployment)
		*s.after.Spec.Replicas, s.owner.Status.ReadyReplicas = 1, 4
		c.change(s)
		if got := Overdraws(s.before, s.after, owner); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}
