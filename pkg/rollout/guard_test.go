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

func TestARefusedScaleGoesOn(t *testing.T) {
	for _, c := range []struct {
		name, pods string
		replicas   int32
		// held and scaled name sets. Those that are not scaled have the annotations of one more replica and no surge.
		held, scaled string
		want         string
	}{
		{name: "to one, with a gated stray", pods: "1 1 3g", replicas: 1, want: "1=1 3=0"},
		{name: "to one, with the stable set at its size", pods: "1 3", replicas: 1, want: "1=1 3=0"},
		{name: "to one, where only the stray serves", pods: "1u 1u 3", replicas: 1, want: "1=1 3=1"},
		{name: "to one, after a partial write", pods: "1 3", replicas: 1, scaled: "1", want: "3=0"},
		{name: "to one, done", pods: "1 3", replicas: 1, scaled: "13"},
		{name: "half done", pods: "1 1 3 3 2g", replicas: 4, held: "23", scaled: "3", want: "3=2"},
		{name: "not begun", pods: "1 1 3 3 2g", replicas: 4, held: "23"},
		{name: "done, so that the native controller takes the held set's pods first", pods: "1 1 3 3 2g", replicas: 4, held: "23", scaled: "123"},
	} {
		s := world{pods: c.pods, replicas: &c.replicas, unobserved: true}.snapshot(t, policy.Deployment)
		s.ReplicaSets = slices.DeleteFunc(s.ReplicaSets, func(set *appsv1.ReplicaSet) bool { return *set.Spec.Replicas == 0 })
		for _, set := range s.ReplicaSets {
			if strings.Contains(c.held, set.Name) {
				set.Spec.MinReadySeconds = heldMinReady
			}
			set.Labels = map[string]string{state.ResizedLabel: "true"}
			more := int(c.replicas) + 1
			set.Annotations = map[string]string{
				workload.DesiredReplicasKey: strconv.Itoa(more - strings.Count(c.scaled, set.Name)), workload.MaxReplicasKey: strconv.Itoa(more),
			}
		}
		if got := summarize(s, Decide(s)).Resize; got != c.want {
			t.Errorf("%s: resized %q, want %q", c.name, got, c.want)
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
		{"while paused", func(s sets) { s.owner.Spec.Paused = true }, false},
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
