package doctor

// The checks of what Nuwa acts on.

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"nuwa.io/nuwa/internal/release"
	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// stuckAfter is far longer than a pod waits at the gate in a burst, or through a change of leader.
const stuckAfter = time.Minute

func named(w workload.Workload) string { return workload.Ref(w) + " -n " + w.GetNamespace() }

// nodeLabels goes by the keys that each workload has recorded, so it needs none of the server's flags.
func nodeLabels(f *Facts) []Finding {
	if err := cmp.Or(f.Nodes.Err, f.Survey.Err); err != nil {
		return unchecked(err)
	}
	var findings []Finding
	spreadBy := map[string]bool{}
	for _, s := range f.Survey.Value.Subjects {
		p, policyErr := policy.Parse(s.Kind(), s.GetAnnotations())
		affinity, err := state.ReadAffinity(s.Template().Annotations)
		if policyErr != nil || err != nil || p.Placement == nil || workload.Bypassed(s) {
			continue
		}
		if level := p.Placement.Spread; level != "" {
			spreadBy[placement.Key(affinity.Keys, level)] = true
		}
		if empty := emptyLocations(p.Placement, affinity.Keys, f.Nodes.Value); len(empty) > 0 {
			findings = append(findings, found(Warning, "label nodes, or correct "+policy.CoordinatesKey+"; kubectl nuwa nodes shows what there is",
				"%s: no node matches %s", named(s), placement.Few(empty))...)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(spreadBy)) {
		var lacking []string
		for _, node := range f.Nodes.Value {
			if node.Labels[key] == "" && len(node.Spec.Taints) == 0 {
				lacking = append(lacking, node.Name)
			}
		}
		if len(lacking) > 0 {
			findings = append(findings, found(Warning, "kubectl label node "+lacking[0]+" "+key+"=VALUE",
				"workloads are spread by %s, so they leave out the nodes without it: %s", key, placement.Few(lacking))...)
		}
	}
	return orFine(findings, "they have the labels that workloads are placed by")
}

func emptyLocations(p *policy.Placement, keys state.Keys, nodes []corev1.Node) (empty []string) {
	for _, group := range p.Groups {
		if group.Replicas != nil && *group.Replicas == 0 {
			continue
		}
		for _, location := range group.Locations {
			selector := labels.SelectorFromValidatedSet(placement.Selector(location, keys))
			if !slices.ContainsFunc(nodes, func(n corev1.Node) bool { return selector.Matches(labels.Set(n.Labels)) }) {
				empty = append(empty, "("+location.String()+")")
			}
		}
	}
	return empty
}

func gates(f *Facts) []Finding {
	if f.Survey.Err != nil {
		return unchecked(f.Survey.Err)
	}
	stuck := func(pods []*corev1.Pod, held func(*corev1.Pod) bool) (names []string) {
		for _, pod := range pods {
			if f.Now.Sub(pod.CreationTimestamp.Time) > stuckAfter && !held(pod) {
				names = append(names, pod.Name)
			}
		}
		return names
	}
	var findings []Finding
	for _, s := range f.Survey.Value.Subjects {
		if names := stuck(s.Gated, heldByStage(s)); len(names) > 0 {
			findings = append(findings, found(Problem, "see why with kubectl nuwa status, or free them: kubectl nuwa release "+named(s),
				"%s: these pods wait at the gate, though no stage holds them: %s", named(s), placement.Few(names))...)
		}
	}
	if names := stuck(f.Survey.Value.Strays, func(*corev1.Pod) bool { return false }); len(names) > 0 {
		findings = append(findings, found(Problem, "delete them, or see what else this would free: kubectl nuwa release -A --dry-run",
			"these pods of no workload wait at the gate: %s", placement.Few(names))...)
	}
	return orFine(findings, "no pod is stuck")
}

func heldByStage(s *release.Subject) func(*corev1.Pod) bool {
	status, record, err := state.Load(s.GetAnnotations())
	staged := err == nil && status.Staged() && !workload.Bypassed(s)
	return func(pod *corev1.Pod) bool {
		revision := pod.Annotations[state.RevisionKey]
		return staged && (revision == status.Revision || !record.Approves(revision))
	}
}

func bypassed(f *Facts) []Finding {
	if f.Survey.Err != nil {
		return unchecked(f.Survey.Err)
	}
	var findings []Finding
	unlabel := func(name string) string { return "kubectl label " + name + " " + state.BypassLabel + "-" }
	for _, s := range f.Survey.Value.Subjects {
		switch hold := s.Hold(); {
		case !workload.Bypassed(s):
		case hold != "":
			findings = append(findings, found(Problem, unlabel(named(s))+", or ship it unstaged: kubectl nuwa release "+named(s),
				"%s is bypassed, and nothing will end its hold: %s", named(s), hold)...)
		default:
			findings = append(findings, found(Warning, unlabel(named(s)), "%s is bypassed, so it is not placed, staged or injected", named(s))...)
		}
	}
	for _, service := range f.Survey.Value.BypassedServices {
		name := "service/" + service.Name + " -n " + service.Namespace
		findings = append(findings, found(Warning, unlabel(name), "%s is bypassed, so no blue-green rollout can switch it", name)...)
	}
	return orFine(findings, "nothing is bypassed")
}
