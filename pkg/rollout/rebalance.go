package rollout

import (
	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/state"
)

// rebalance keeps the pods' labels and deletion costs right, and moves pods towards their shares.
func (r *run) rebalance() {
	status := &r.plan.Status
	if r.target == nil {
		status.Outages, status.Reordering = nil, false
		return
	}
	status.Outages = r.target.Outages
	for _, p := range r.target.Misplaced() {
		r.remove(r.byName[p.Name], r.driver.maxUnavailable())
	}
	r.label()
	if r.order() == 0 {
		status.Reordering = false
	}

	imbalance := r.target.Imbalance(func(p *placement.Pod) bool { return !r.staged() || !r.byName[p.Name].current })
	r.plan.Drift = imbalance.Drift
	if imbalance.Move != nil && r.steady() && !r.remove(r.byName[imbalance.Move.Name], r.driver.maxUnavailable()) {
		r.block(state.ReasonUnavailable, "pods are off their shares, and none can move while others are unavailable")
	}
	r.blockers = append(r.blockers, r.target.Blockers(imbalance)...)
	if !r.target.Wake.IsZero() {
		r.reached(r.target.Wake)
	}
}

// steady reports whether a pod may be moved for balance: one at a time, and never while a rollout moves pods itself.
func (r *run) steady() bool {
	if r.busy() || r.plan.Status.Reordering {
		return false
	}
	resting := !r.any(func(p *pod) bool { return !p.current })
	if r.staged() {
		resting = r.plan.Status.Phase == state.Waiting || r.plan.Status.Phase == state.Aborted
	}
	released := func(p *pod) bool { return !p.Gated }
	return resting && r.count(released) == r.total && !r.any(func(p *pod) bool { return released(p) && r.starting(p) })
}

// label gives its location's labels to each pod that lacks them: one being released, one that started while Nuwa
// was down, or one whose group was renamed.
func (r *run) label() {
	ofSite := map[string]map[string]string{}
	for _, p := range r.pods {
		if p.Location == "" || p.Foreign || p.Stranded || p.removed {
			continue
		}
		if site := r.layout.Site(p.Location); ofSite[site.Name] == nil {
			ofSite[site.Name] = r.layout.PodLabels(site)
		}
		for key, value := range ofSite[p.Location] {
			r.setLabel(p, key, value)
		}
		// A level that all of the location's nodes shared was a guess, which a node added since may have proved wrong.
		if node := r.layout.Node(p.object.Spec.NodeName); node != nil {
			at := placement.LocationOf(node, r.layout.Keys)
			for _, level := range [...][2]string{{state.ZoneLabel, at.Zone}, {state.RackLabel, at.Rack}, {state.HostLabel, at.Host}} {
				if key, value := level[0], level[1]; p.object.Labels[key] != "" {
					r.setLabel(p, key, value)
				}
			}
		}
	}
}

func (r *run) setLabel(p *pod, key, value string) {
	if p.object.Labels[key] == value || r.usersLabel(key) {
		return
	}
	edit := r.edit(p)
	if edit.Labels == nil {
		edit.Labels = map[string]string{}
	}
	edit.Labels[key] = value
}

// usersLabel reports whether the template sets a label itself. The selector may depend on it.
func (r *run) usersLabel(key string) bool {
	_, set := r.Workload.Template().Labels[key]
	return set
}

// order sets the deletion costs of a Deployment's pods, and gives the number that change.
func (r *run) order() int {
	changed := 0
	ordered := map[string]bool{"": true} // only a ReplicaSet has a pool name
	for _, member := range r.pods {
		if member.Foreign || ordered[member.Pool] || r.shrinking[member.Pool] {
			continue
		}
		ordered[member.Pool] = true
		costs := r.target.Costs(member.Pool)
		for _, p := range r.pods {
			if cost, change := costs[&p.Pod]; change && !p.removed {
				r.edit(p).Cost = &cost
				changed++
			}
		}
	}
	return changed
}
