package rollout

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/state"
)

// step resizes the ReplicaSets one step towards the stage: new pods first, and old ones go as those turn available.
func (d *deployment) step(w want) progress {
	p := progress{ready: d.count(func(p *pod) bool { return p.current && p.available })}
	d.plan.Status.Traffic = nil
	if d.first() || d.total == 0 {
		if d.first() && !w.final && d.latest != nil {
			d.retire(p.ready)
		}
		p.settled = !d.busy()
		return p
	}
	if !d.quiet() {
		// One set can grow before another has shrunk, and a pod beyond the surge may be the one that has no room.
		if surge, _ := d.limits(); d.count(func(p *pod) bool { return !p.Gated }) >= d.total+surge &&
			slices.ContainsFunc(append(slices.Clone(d.strays), d.fallback), (*set).overfull) {
			p.gate = gateClosed
		}
		d.scaleToOne()
		d.unholdScaled()
		// Each write of the status is a new generation. Dropping a blocker until that is observed would write for ever.
		d.blockers = append(d.blockers, d.Status.Blockers...)
		return p
	}
	wanted := len(w.slots)
	old := d.sizeOld(w)
	d.sizeLatest(wanted, old)
	d.markVictims(w)

	// A window that must change does so first, or the native controller would undo the sizes.
	if next := d.windowFor(old); next != d.window() {
		d.plan.Status.Window = next.stored()
		return p
	}
	for _, s := range d.strays {
		d.resize(s, false)
	}
	d.resize(d.fallback, false)
	d.resize(d.latest, false)
	if w.aborted && d.latest.size == 1 && !d.busy() {
		// The window needs one new pod. Its replacement stays gated.
		for _, last := range d.latest.pods {
			if !last.Gated {
				d.remove(last, d.retreatLimit())
			}
		}
	}

	if w.aborted && d.fallback != nil && d.fallback.noRoom() > 0 && !d.any(func(p *pod) bool { return p.current && !p.Gated }) {
		d.block(state.ReasonNoRoom, "a stable pod has no room, and a quota counts the gated pod too: free some room, or revert the template")
	}

	strays := slices.ContainsFunc(d.strays, func(s *set) bool { return s.size > 0 })
	exact := !strays && old <= d.keep(w) && d.latest.size <= max(wanted, 1)
	p.settled = !d.busy() && (exact || d.any(func(p *pod) bool { return !p.current && p.failure.Reason != "" }))
	if p.settled && p.ready >= wanted && w.resting && !w.final && old < d.total {
		d.plan.Status.Window = restingWindow(d.total, old).stored()
	}
	return p
}

// retire empties the sets of an abandoned first rollout, once the stage has replaced all of their pods that are past
// the gate. More than that stay until the new revision needs their place, since no stable pod could take it.
func (d *deployment) retire(ready int) {
	if d.count(func(p *pod) bool { return !p.current && !p.Gated }) > min(ready, d.maxUnavailable()) {
		return
	}
	for _, s := range d.strays {
		if s.Spec.Template.Annotations[state.RevisionKey] != "" { // the pods of any other are not in view
			s.to = 0
			d.resize(s, false)
		}
	}
}

// quiet reports whether the native controllers have caught up, so that the pods in view are those that stay.
func (d *deployment) quiet() bool {
	quiet := d.latest != nil
	for _, s := range append(slices.Clone(d.strays), d.latest, d.fallback) {
		if s.overfull() {
			d.shrinking[s.Name], quiet = true, false
		}
	}
	// With one replica the native controller may be stopped at the guard of the last stable pod, and never catch up.
	if !d.Workload.Observed() && d.total != 1 {
		d.shrinking[d.fallback.name()], quiet = !d.Status.Reordering, false
	}
	return quiet
}

// keep is the number of stable pods that the stage leaves.
func (d *deployment) keep(w want) int {
	if d.total == 1 && !w.final && Surges(d.own) {
		return 1
	}
	return d.total - len(w.slots)
}

// dip is how many pods the stage may take away before their replacements are available.
func (d *deployment) dip(w want) int {
	surge, unavailable := d.limits()
	dip := 0
	if w.final || surge == 0 {
		dip = unavailable
	}
	if stuck := d.latest.noRoom(); stuck > 0 && !w.aborted {
		// A percentage that rounds to 0 still allows one at a time. A written 0 does not, nor does the only pod.
		if written := intstr.ValueOrDefault(d.own.MaxUnavailable, defaultDeploymentLimit); d.total > 1 && scaled(written, *written, 100, true) > 0 {
			unavailable = max(unavailable, 1)
		}
		if unavailable == 0 {
			d.block(state.ReasonNoRoom, "a new pod has no room, and maxUnavailable lets no old pod make way: free some room, or raise it")
		}
		dip = max(dip, min(unavailable, stuck))
	}
	return dip
}

// retreatLimit is how many pods may be unavailable while pods go back to the stable revision.
func (d *deployment) retreatLimit() int {
	if d.fallback != nil && d.fallback.noRoom() > 0 {
		return d.maxUnavailable()
	}
	_, unavailable := d.limits()
	return unavailable
}

// spare is how many available pods can go, given the planned sizes, without leaving more than this many unavailable.
func (d *deployment) spare(unavailable int) int {
	available := 0
	for _, s := range append(slices.Clone(d.strays), d.latest, d.fallback) {
		if s != nil {
			available += min(s.available, s.to)
		}
	}
	return max(available-(d.total-unavailable), 0)
}

// shrink lowers a set towards a size. It removes available pods only as far as they can be spared.
func (d *deployment) shrink(s *set, size, unavailable int) {
	s.to = min(s.to, max(size, min(s.available, s.to)-d.spare(unavailable), 0))
}

// sizeOld plans the sizes of the stable set and of abandoned ones, and gives their sum.
func (d *deployment) sizeOld(w want) int {
	dip, strays := d.dip(w), 0
	// Old pods may not outnumber the replicas, so an abandoned pod must go before a stable one can replace it.
	strayDip := d.maxUnavailable()
	if w.final || d.fallback == nil || d.total == 1 {
		strayDip = dip
	}
	for _, s := range d.strays {
		d.shrink(s, 0, strayDip)
		strays += s.to
	}
	keep := d.keep(w)
	if d.fallback == nil {
		if keep > 0 {
			d.block(state.ReasonStableLost, "the stable ReplicaSet is gone, so no stable pod can start: promote, or change the template")
		}
		return strays
	}
	if stable := d.fallback; stable.size > keep {
		d.shrink(stable, max(keep, d.total-d.latest.available-dip), dip)
	} else {
		stable.to = max(stable.size, keep-strays)
	}
	return d.fallback.to + strays
}

// sizeLatest plans the size of the new set: up to the stage within the user's surge, or down to it after a scale.
func (d *deployment) sizeLatest(wanted, old int) {
	latest := d.latest
	surge, _ := d.limits()
	if latest.size > wanted {
		d.shrink(latest, wanted, d.retreatLimit())
	} else {
		latest.to = max(latest.size, min(wanted, d.total+surge-old))
	}
	windowSurge, _ := d.windowFor(old).resolve(d.total)
	latest.to = min(max(latest.to, d.total+windowSurge-old), d.total)
}

// markVictims makes the sets that shrink lose their pods where the stage has no use for them.
func (d *deployment) markVictims(w want) {
	if d.target == nil {
		return
	}
	wanted := byLocation(w.slots)
	rest, replaced := maps.Clone(d.target.Shares), placement.Counts{}
	for location, n := range wanted {
		rest[location] -= n
	}
	for _, p := range d.pods {
		// A pod that has no room is waiting for exactly the old pod beside it to go.
		if p.available || (p.current && !p.Unschedulable.IsZero()) {
			replaced[p.Location]++
		}
	}
	for location, share := range d.target.Shares {
		replaced[location] -= share
	}
	d.mark(d.latest, wanted, replaced)
	if d.fallback != nil {
		d.mark(d.fallback, rest, replaced)
	}
}

func (d *deployment) mark(s *set, keep, replaced placement.Counts) {
	if len(s.pods) <= s.to || s.to == 0 {
		return
	}
	d.shrinking[s.Name] = true
	victims := map[*placement.Pod]bool{}
	for _, victim := range placement.Victims(placed(s.pods), keep, replaced, len(s.pods)-s.to) {
		victims[victim] = true
	}
	for _, p := range s.pods {
		cost := 0
		if victims[&p.Pod] {
			cost = placement.VictimCost
		}
		if p.Ready && victims[&p.Pod] != (p.Cost == placement.VictimCost) {
			d.edit(p).Cost = &cost
		}
	}
}
