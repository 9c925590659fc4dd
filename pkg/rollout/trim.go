package rollout

// A set that has the hold's minReadySeconds counts no pod as available. Once it is an old set, the native controller
// takes its Ready pods for broken, and so may remove them in place of the unready pods of a younger set.

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// Overdraws reports whether the native controller's change to an old ReplicaSet makes that mistake, and would leave
// fewer pods Ready than the Deployment's settings allow. A refusal is safe, since trim then removes the right pods.
func Overdraws(before, after *appsv1.ReplicaSet, owner workload.Workload) bool {
	misread := before.Spec.MinReadySeconds == heldMinReady || before.Status.ObservedGeneration < before.Generation
	scaling := before.Annotations[workload.DesiredReplicasKey] != after.Annotations[workload.DesiredReplicasKey]
	latest := after.Spec.Template.Annotations[state.RevisionKey] == owner.Template().Annotations[state.RevisionKey]
	settings, total := owner.Settings(), int(owner.Replicas())
	if !misread || scaling || latest || settings.MaxSurge == nil || settings.MaxUnavailable == nil {
		return false
	}
	_, unavailable := window{MaxSurge: *settings.MaxSurge, MaxUnavailable: *settings.MaxUnavailable}.resolve(total)
	taken := min(before.Status.ReadyReplicas, ptr.Deref(before.Spec.Replicas, 1)) - ptr.Deref(after.Spec.Replicas, 1)
	return taken > 0 && int(owner.ReadyPods()-taken) < total-unavailable
}

// trim brings the old sets within the window, for a native controller that may have been refused: unready pods go
// first. Ready ones go in the native controller's order, so that if both act, one of the two writes conflicts.
func (d *deployment) trim() {
	if d.latest == nil {
		d.scaleToOne()
		return
	}
	old := slices.DeleteFunc(append(slices.Clone(d.strays), d.fallback), func(s *set) bool { return s == nil || s.size == 0 })
	held := func(s *set) bool { return s.Spec.MinReadySeconds == heldMinReady }
	if d.Workload.Observed() || !slices.ContainsFunc(old, held) {
		return
	}
	if slices.ContainsFunc(old, d.awaitsScale) { // what is left of a scale must not be refused
		for _, s := range slices.DeleteFunc(old, d.awaitsScale) {
			d.resize(s, false)
		}
		return
	}
	slices.SortFunc(old, func(a, b *set) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	_, excess := d.window().resolve(d.total)
	excess -= d.total
	for _, s := range old {
		excess += s.size
	}
	take := func(s *set, n int) {
		n = max(min(n, excess), 0)
		s.to, excess = s.to-n, excess-n
	}
	for _, s := range old {
		take(s, s.size-max(s.available, count(s.pods, func(p *pod) bool { return p.Ready })))
	}
	for _, s := range old {
		if held(s) {
			take(s, s.to)
		}
	}
	for _, s := range old {
		if s.to != s.size {
			d.resize(s, false)
		}
	}
}

// scaleToOne shares out a scale to one replica. The native controller may be stopped at the guard of the last stable
// pod, and makes no set for a new template until the scale is done.
func (d *deployment) scaleToOne() {
	if d.total != 1 || d.fallback == nil || d.fallback.size == 0 || !d.awaitsScale(d.fallback) {
		return
	}
	d.fallback.to = 1
	d.resize(d.fallback, true)
	for _, s := range d.strays {
		if s.size > 0 && !slices.Contains(d.Selected, s.hash()) {
			d.shrink(s, 0, 0)
			d.resize(s, true)
		}
	}
}
