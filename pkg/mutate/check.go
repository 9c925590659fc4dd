package mutate

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/policy"
)

// check refuses what the policy and the rest of the workload cannot both have. What depends on the cluster is checked
// only by the write that asks for it, so that a later change to the cluster never blocks a promotion or a rollback.
func (a *admission) check() {
	if a.FromController {
		a.checkController()
	}
	if a.policy.Rollout != nil {
		a.checkRollout()
	}
	a.checkService()
	if a.out.Template().Spec.NodeName != "" && (a.policy.Placement != nil || a.policy.Storage != "") {
		a.refuse("spec.template.spec.nodeName", "bypasses the scheduler, so Nuwa cannot place the pods; remove it, and name the host in %s", policy.CoordinatesKey)
	}
	if a.policy.Placement == nil {
		return
	}
	a.checkConstraints()
	if a.changed(policy.CoordinatesKey) || a.out.Replicas() != a.old.Replicas() {
		a.checkMaxima()
	}
	if a.relocates() {
		layout := a.layout()
		a.checkOverlap(layout)
		a.checkVolumes(layout)
	}
}

// checkLeaving refuses a write that would start a hold while Nuwa is being uninstalled, since nobody would end it.
func (a *admission) checkLeaving() {
	if a.env.Leaving && a.status.Staged() && (a.old == nil || a.restarts()) {
		a.refuse("spec.template", "Nuwa is being uninstalled, so no staged rollout can start; try again in a few minutes")
	}
}

// relocates reports whether the write gives the workload a new set of locations.
func (a *admission) relocates() bool {
	return a.old == nil || a.old.affinity.Locations != a.affinity.Locations || a.old.affinity.Keys != a.affinity.Keys
}

func (a *admission) layout() *placement.Layout {
	return placement.NewLayout(a.policy.Placement, a.affinity.Keys, &a.out.Template().Spec, a.env.Nodes)
}

func (a *admission) checkRollout() {
	switch a.own.Type {
	case string(appsv1.RecreateDeploymentStrategyType):
		a.refuse("spec.strategy.type", "Recreate stops every pod at once, so there can be no stages; use RollingUpdate (maxSurge: 0 starts no extra pod)")
	case string(appsv1.OnDeleteStatefulSetStrategyType):
		a.refuse("spec.updateStrategy.type", "OnDelete leaves updates to you, so there can be no stages; use RollingUpdate")
	}
	if len(a.policy.Rollout.Checks) > 0 && a.env.NoPrometheus && a.changed(policy.ChecksKey) {
		a.refuse(policy.ChecksKey, "no Prometheus is configured; ask the cluster's operator to start Nuwa with --prometheus-url")
	}
}

// checkConstraints refuses a nodeSelector or a spread constraint that fights the locations.
func (a *admission) checkConstraints() {
	p, spec := a.policy.Placement, &a.out.Template().Spec
	if len(spec.NodeSelector)+len(spec.TopologySpreadConstraints) == 0 {
		return
	}
	placedBy := map[string]bool{placement.Key(a.affinity.Keys, p.Spread): p.Spread != ""}
	contradicted := map[string]bool{}
	for i, group := range p.Groups {
		for _, location := range group.Locations {
			selector := placement.Selector(location, a.affinity.Keys)
			for _, key := range slices.Sorted(maps.Keys(selector)) {
				placedBy[key] = true
				if own, set := spec.NodeSelector[key]; set && own != selector[key] && !contradicted[key] {
					contradicted[key] = true
					a.refuse(fmt.Sprintf("spec.template.spec.nodeSelector[%s]", key),
						"%q contradicts %s of %s[%d]; remove one of the two", own, location, policy.CoordinatesKey, i)
				}
			}
		}
	}
	for i, constraint := range spec.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable == corev1.DoNotSchedule && placedBy[constraint.TopologyKey] && a.Kind != policy.DaemonSet {
			a.refuse(fmt.Sprintf("spec.template.spec.topologySpreadConstraints[%d]", i),
				"Nuwa places pods by %s, so DoNotSchedule would be void or strand them; remove it, or use ScheduleAnyway", constraint.TopologyKey)
		}
	}
}

func (a *admission) checkMaxima() {
	p := a.policy.Placement
	if _, exact := p.Sum(); exact || p.Spread != "" || a.Kind == policy.DaemonSet {
		return
	}
	var most, least int64
	for _, g := range p.Groups {
		switch {
		case g.Replicas != nil:
			most, least = most+int64(*g.Replicas), least+int64(*g.Replicas)
			continue
		case g.Weight == 0:
			most += int64(g.Min)
		default:
			most += int64(ptr.Deref(g.Max, math.MaxInt32))
		}
		least += int64(g.Min)
	}
	switch total := int64(a.out.Replicas()); {
	case total > most:
		a.refuse(policy.CoordinatesKey, "the entries allow at most %d pods, but spec.replicas is %d; raise a max, or leave one entry without", most, total)
	case total < least && total > 0:
		a.warn("the entries' replicas and min add up to %d, but spec.replicas is %d; they share that in proportion", least, total)
	}
}

func (a *admission) checkOverlap(layout *placement.Layout) {
	for _, site := range layout.Sites {
		for _, node := range site.Nodes {
			if sites := layout.Matches(node.Labels); len(sites) > 1 {
				a.refuse(policy.CoordinatesKey, "%s and %s overlap: node %s is in both; narrow one of them", sites[0].Name, sites[1].Name, node.Name)
				return
			}
		}
	}
}

// checkVolumes refuses locations that leave out a volume of one of the pods.
func (a *admission) checkVolumes(layout *placement.Layout) {
	var patterns []string
	for _, claim := range a.out.ClaimTemplates() {
		patterns = append(patterns, regexp.QuoteMeta(claim.Name+"-"+a.out.GetName()+"-")+`\d+`)
	}
	for _, volume := range a.out.Template().Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			patterns = append(patterns, regexp.QuoteMeta(volume.PersistentVolumeClaim.ClaimName))
		}
	}
	if len(patterns) == 0 || a.env.Volumes == nil {
		return
	}
	ours, err := regexp.Compile("^(" + strings.Join(patterns, "|") + ")$")
	if err != nil {
		return // the API server refuses names such as these
	}
	volumes := a.env.Volumes()
	for _, claim := range slices.Sorted(maps.Keys(volumes)) {
		if volume := volumes[claim]; ours.MatchString(claim) && volume.Spec.NodeAffinity != nil && len(layout.Homes([]*corev1.PersistentVolume{volume})) == 0 {
			a.refuse(policy.CoordinatesKey, "the volume of claim %s lies outside every location, so its pod could never start; "+
				"add its location (replicas: 0 will do), or delete the claim", claim)
		}
	}
}
