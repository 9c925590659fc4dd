package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"nuwa.io/nuwa/pkg/state"
)

// blueGreen runs a full new set beside the stable one, and moves the Services between them. A selector always moves
// before the set that it leaves shrinks.
type blueGreen struct{ *deployment }

func (b blueGreen) step(w want) progress {
	p := progress{ready: b.count(func(p *pod) bool { return p.current && p.available }), gate: gateClosed}
	if b.latest == nil {
		b.scaleToOne()
		return p
	}
	if b.fallback == nil { // there is no blue to keep traffic on
		return b.deployment.step(w)
	}
	if w.aborted {
		return b.retreat(w)
	}
	active := b.servant(b.fallback)
	if b.Status.Traffic == nil && active == b.fallback && b.fallback.size < b.total &&
		slices.ContainsFunc(b.strays, func(s *set) bool { return s.available > 0 }) {
		// An earlier update is unfinished. Its pods go on serving until blue has replaced them.
		b.plan.Status.Window = doubleWindow.stored()
		b.fill()
		return p
	}
	traffic := state.Traffic{Active: active.hash(), Preview: b.latest.hash()}
	switch stored := b.Status.Traffic; {
	case w.final && stored != nil && stored.Switched:
		traffic = *stored
	case len(b.Selected) == 0:
		b.block(state.ReasonNoActiveService, "no Service to switch: set nuwa.io/service, or nuwa.io/active-for: %s on a Service", b.Workload.GetName())
	case b.Astray != "":
		b.block(state.ReasonNoActiveService, "Service %s would lose its pods at the switch: make its selector match the new template", b.Astray)
	case w.final && p.ready >= b.total:
		traffic.Active, traffic.Switched = traffic.Preview, true
	}
	pinned := b.pinned(traffic.Active)
	if (pinned && len(b.Selected) > 0) || traffic.Switched {
		p.gate = gateByStage
	}
	if traffic.Switched && pinned {
		traffic.SwitchedAt = cmp.Or(traffic.SwitchedAt, b.Now)
	}
	b.plan.Status.Traffic, b.plan.Status.Window = &traffic, doubleWindow.stored()
	p.settled = b.fill()
	if w.final {
		p.pending, p.settled = b.linger(traffic)
	}
	return p
}

// retreat moves the Services back to the stable set, and only then takes the new set away.
func (b blueGreen) retreat(w want) (p progress) {
	active := b.servant(b.fallback)
	if active == b.fallback && b.pinned(active.hash()) {
		p = b.deployment.step(w)
	} else if b.latest.size >= b.total { // a set that has begun to shrink does not grow again
		b.fill()
	}
	b.plan.Status.Traffic = &state.Traffic{Active: active.hash()}
	return p
}

// servant gives the set that the active Services should select: the wanted one, unless it has no Ready pod while
// one that they select has.
func (d *deployment) servant(wanted *set) *set {
	serves := func(s *set) bool {
		return s != nil && slices.ContainsFunc(s.pods, func(p *pod) bool { return p.Ready })
	}
	if traffic := d.Status.Traffic; !serves(wanted) {
		for _, s := range append(slices.Clone(d.strays), d.latest, d.fallback) {
			if serves(s) && ((traffic == nil && s != d.latest) || (traffic != nil && s.hash() == traffic.Active)) {
				return s
			}
		}
	}
	return wanted
}

// fill keeps both sets at the full size, and reports whether they are.
func (b blueGreen) fill() bool {
	if b.window() != doubleWindow || !b.quiet() {
		return false
	}
	strays := 0
	for _, s := range b.strays {
		if !b.takesTraffic(s) {
			b.shrink(s, 0, b.maxUnavailable())
		}
		strays += s.to
		b.resize(s, false)
	}
	// The native controller allows no more old pods than replicas, so blue takes only the room that strays leave.
	b.fallback.to, b.latest.to = max(min(b.fallback.size, b.total), b.total-strays), b.total
	// A scale is shared out by the sets' annotations, so those must be right before it comes.
	for _, s := range []*set{b.fallback, b.latest} {
		b.resize(s, true)
	}
	return !b.busy()
}

// linger says what is left of the switch, and whether it is over.
func (b blueGreen) linger(traffic state.Traffic) (state.Blocker, bool) {
	if traffic.SwitchedAt.IsZero() {
		return state.Blocker{Reason: state.ReasonSwitching, Message: "switching the active Services to the new set"}, false
	}
	end := traffic.SwitchedAt.Add(*b.Policy.Rollout.BlueGreen)
	message := fmt.Sprintf("the new set is live, and the old one stays until %s; to switch back: %s",
		end.UTC().Format(time.RFC3339), command(b.Workload, "abort"))
	return state.Blocker{Reason: state.ReasonSwitching, Message: message}, b.reached(end)
}

func (s *set) hash() string { return s.Labels[appsv1.DefaultDeploymentUniqueLabelKey] }

// takesTraffic reports whether an active Service selects the set, or is about to.
func (d *deployment) takesTraffic(s *set) bool {
	return slices.Contains(d.Selected, s.hash()) || (d.Status.Traffic != nil && d.Status.Traffic.Active == s.hash())
}

// pinned reports whether the stored status and every active Service select this set.
func (d *deployment) pinned(hash string) bool {
	return d.Status.Traffic != nil && d.Status.Traffic.Active == hash &&
		!slices.ContainsFunc(d.Selected, func(selected string) bool { return selected != hash })
}

// settleTraffic lets go of the Services once the rollout is over.
func (d *deployment) settleTraffic() {
	status := &d.plan.Status
	switch {
	case status.Traffic == nil:
		status.Window = nil
	case d.latest == nil:
	case status.Window != nil: // a revert after the switch: both sets are held until the Services are back
		status.Traffic = &state.Traffic{Active: d.servant(d.latest).hash()}
		if d.pinned(d.latest.hash()) {
			status.Window = nil
		}
	case status.Traffic.Active != d.latest.hash():
		status.Traffic = nil
	case !slices.ContainsFunc(append(slices.Clone(d.strays), d.fallback), func(s *set) bool { return s != nil && s.size+len(s.pods) > 0 }):
		status.Traffic = nil
	}
}
