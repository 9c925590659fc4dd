package rollout

// The planner's side of the webhook that guards ReplicaSets against the native controller.

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// Overdraws reports whether the native controller's change to an old ReplicaSet would leave fewer pods Ready than the
// Deployment's settings allow. A set with the hold's minReadySeconds counts no pod as available, so that controller
// takes its Ready pods for broken, and may remove them in place of the unready pods of a younger set.
func Overdraws(before, after *appsv1.ReplicaSet, owner workload.Workload) bool {
	misread := before.Spec.MinReadySeconds == heldMinReady || before.Status.ObservedGeneration < before.Generation
	scaling := before.Annotations[workload.DesiredReplicasKey] != after.Annotations[workload.DesiredReplicasKey]
	if object, ok := owner.Object().(*appsv1.Deployment); ok && object.Spec.Paused {
		scaling = true // nothing else moves a paused one
	}
	latest := after.Spec.Template.Annotations[state.RevisionKey] == owner.Template().Annotations[state.RevisionKey]
	settings, total := owner.Settings(), int(owner.Replicas())
	if !misread || scaling || latest || settings.MaxSurge == nil || settings.MaxUnavailable == nil {
		return false
	}
	_, unavailable := window{MaxSurge: *settings.MaxSurge, MaxUnavailable: *settings.MaxUnavailable}.resolve(total)
	taken := min(before.Status.ReadyReplicas, ptr.Deref(before.Spec.Replicas, 1)) - ptr.Deref(after.Spec.Replicas, 1)
	return taken > 0 && int(owner.ReadyPods()-taken) < total-unavailable
}

// A refusal in a rolling update ends with the next step, since the native controller goes on to observe the
// Deployment. One in a scale stops it before that, so the functions below do not wait for it.

// unholdScaled lifts the hold from the old sets that a scale has reached, so that what is left of it is not refused.
func (d *deployment) unholdScaled() {
	old := d.liveOld()
	if d.latest != nil && slices.ContainsFunc(old, d.awaitsScale) {
		for _, s := range slices.DeleteFunc(old, d.awaitsScale) {
			d.resize(s, false)
		}
	}
}

// scaleToOne shares out a scale to one replica. The native controller may be stopped at the guard of the last stable
// pod, and makes no set for a new template until the scale is done.
func (d *deployment) scaleToOne() {
	if d.total != 1 || d.latest != nil || d.fallback == nil || d.fallback.size == 0 || !slices.ContainsFunc(d.liveOld(), d.awaitsScale) {
		return
	}
	d.fallback.to = 1
	d.resize(d.fallback, true)
	for _, s := range d.strays {
		if !d.takesTraffic(s) {
			d.shrink(s, 0, 0)
		}
		d.resize(s, true)
	}
}

func (d *deployment) liveOld() []*set {
	return slices.DeleteFunc(append(slices.Clone(d.strays), d.fallback), func(s *set) bool { return s == nil || s.size == 0 })
}
