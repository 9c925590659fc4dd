package policy

// nuwa.io/stages: a workload's own stages before Release.

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/intstr"

	"nuwa.io/nuwa/pkg/policy/yamltree"
)

const maxStages = 100

var stageFields = []string{"name", "pods", "groups", "soak"}

func percent(n int32) *intstr.IntOrString { return new(intstr.FromString(strconv.Itoa(int(n)) + "%")) }

// customStages gives nil where a fault leaves a stage without a name.
func (p *parser) customStages(placement *Placement, soak time.Duration) []Stage {
	groups := indexGroups(placement)
	var stages []Stage
	for i, entry := range p.entries(StagesKey, "[{name: Canary, pods: 1}]", maxStages) {
		m := p.mapping(index(StagesKey, i), entry, stageFields)
		stage := Stage{Name: p.stageName(m, stages), Soak: soak}
		before := len(p.faults)
		if path, n := m.get("groups"); n != nil {
			stage.Groups, stage.Pods = p.stageGroups(path, n, groups), percent(100)
		}
		if path, n := m.get("pods"); n != nil {
			stage.Pods = p.pods(path, n)
		} else if !m.has("groups") && m.whole {
			p.fault(m.path, "names no pods: give it pods, such as 3 or 25%%, or groups")
		}
		if len(p.faults) > before || !m.whole {
			stage.Pods = nil // so that it is compared with no other stage
		}
		if path, text, ok := p.field(m, "soak"); ok {
			stage.Soak = p.duration(path, text, "30s or 10m")
		}
		stages = append(stages, stage)
	}
	p.shrinking(stages)
	if slices.Contains(stageNames(stages), "") {
		return nil
	}
	return stages
}

func (p *parser) stageName(m mapping, earlier []Stage) string {
	path, n := m.get("name")
	if n == nil {
		if m.whole {
			p.fault(m.path, "has no name: add one")
		}
		return ""
	}
	name, ok := p.name(path, n)
	switch twin := slices.IndexFunc(earlier, func(s Stage) bool { return strings.EqualFold(s.Name, name) }); {
	case !ok:
	case strings.EqualFold(name, Release):
		p.fault(path, "Release is always the last stage, and is not listed: remove or rename this one")
	case strings.Contains(name, ":"):
		p.fault(path, "%q holds a colon, which %s uses as its separator: rename it", name, PromoteKey)
	case twin >= 0:
		p.fault(path, "%q is also the name of stage %d, letter case aside: rename one", name, twin)
	default:
		return name
	}
	return ""
}

func (p *parser) pods(path string, n *yaml.Node) *intstr.IntOrString {
	text, ok := p.text(path, n)
	if !ok {
		return nil
	}
	digits, isPercent := strings.CutSuffix(text, "%")
	switch value, ok := whole(trim(digits)); {
	case ok && isPercent && value >= 1 && value <= 100:
		return percent(value)
	case ok && !isPercent && value >= 1 && value <= maxCount:
		return new(intstr.FromInt32(value))
	}
	p.fault(path, "must be a count from 1 to %d or a whole percentage from 1%% to 100%%, not %s", maxCount, yamltree.Quote(text))
	return nil
}

// groupIndex holds the names of the coordinates' groups. It is empty where a fault leaves them unknown.
type groupIndex struct {
	names []string
	known map[string]bool
}

func indexGroups(placement *Placement) groupIndex {
	groups := groupIndex{known: map[string]bool{}}
	if placement != nil {
		for _, group := range placement.Groups {
			groups.names = append(groups.names, group.Name)
			groups.known[group.Name] = true
		}
	}
	return groups
}

func (p *parser) stageGroups(path string, n *yaml.Node, groups groupIndex) []string {
	if p.kind == StatefulSet {
		p.fault(path, "a StatefulSet updates by ordinal, not by group: use pods alone")
		return nil
	}
	if !p.has(CoordinatesKey) {
		p.fault(path, "needs the groups of %s: add that, or use pods alone", CoordinatesKey)
		return nil
	}
	var names []string
	listed := map[string]bool{}
	for i, item := range p.list(path, n, "[A]") {
		name, ok := p.text(index(path, i), item)
		switch {
		case !ok:
		case len(groups.names) > 0 && !groups.known[name]:
			p.unknown(index(path, i), "group", name, groups.names)
		case listed[name]:
			p.fault(index(path, i), "%s is listed twice: remove one", yamltree.Quote(name))
		}
		listed[name] = true
		names = append(names, name)
	}
	return names
}

// shrinking compares the stages that count the same pods in the same unit. The others depend on the replica count.
func (p *parser) shrinking(stages []Stage) {
	type scale struct {
		groups string
		unit   intstr.Type
	}
	size := func(s Stage) int {
		n, _ := intstr.GetScaledValueFromIntOrPercent(s.Pods, 100, true) // Pods was checked when it was read
		return n
	}
	largest := map[scale]int{}
	for i, stage := range stages {
		if stage.Pods == nil {
			continue
		}
		key := scale{strings.Join(slices.Sorted(slices.Values(stage.Groups)), ","), stage.Pods.Type}
		if j, seen := largest[key]; seen && size(stage) < size(stages[j]) {
			p.fault(index(StagesKey, i), "shrinks from %s in stage %d to %s: pods is a running total, so raise it or reorder the stages",
				stages[j].Pods, j, stage.Pods)
		} else {
			largest[key] = i
		}
	}
}
