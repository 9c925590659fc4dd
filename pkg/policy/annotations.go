package policy

// Which nuwa.io annotations exist, and where each belongs.

import (
	"slices"
	"strconv"
	"strings"

	"nuwa.io/nuwa/pkg/policy/yamltree"
	"nuwa.io/nuwa/pkg/state"
)

const prefix = "nuwa.io/"

var userKeys = []string{
	CoordinatesKey, SpreadKey, RebalanceKey, StorageKey, StrategyKey, StagesKey, SoakKey, FirstRolloutKey, OnFailureKey,
	ChecksKey, BlueGreenKey, ServiceKey, InjectKey, PromoteKey, AbortKey, RetryKey,
}

func isRecord(key string) bool {
	return key == state.StatusKey || key == state.RecordKey || key == state.RefreshKey
}

func isTemplateRecord(key string) bool {
	return key == state.RevisionKey || key == state.AffinityKey || key == state.InjectedKey
}

// OptedIn reports whether a user has annotated the workload for Nuwa. The chart's webhook fails closed on the same
// condition.
func OptedIn(annotations map[string]string) bool {
	for key := range annotations {
		if strings.HasPrefix(key, prefix) && !isRecord(key) && key != InjectKey {
			return true
		}
	}
	return false
}

// RefusesInjection is Policy.NoInject for a pod, or for a workload whose other annotations may be wrong.
func RefusesInjection(annotations map[string]string) bool {
	return strings.EqualFold(trim(annotations[InjectKey]), "false")
}

// Misplaced reports, as Faults, the annotations of a pod template that were meant for the workload's own metadata.
func Misplaced(templateAnnotations map[string]string) error {
	var p parser
	for _, key := range ownKeys(templateAnnotations, isTemplateRecord) {
		path := "spec.template.metadata.annotations[" + printable(key) + "]"
		const message = "has no effect on the pod template: move it to the workload's own metadata.annotations"
		if meant, near := nearest(key, userKeys); meant == key {
			p.fault(path, message)
		} else if near {
			p.fault(path, message+", as %q", meant)
		}
	}
	return p.faults.Err()
}

// ownKeys lists, in order, the keys under Nuwa's prefix in any letter case, but for those to skip.
func ownKeys(annotations map[string]string, skip func(string) bool) []string {
	var keys []string
	for key := range annotations {
		if len(key) >= len(prefix) && strings.EqualFold(key[:len(prefix)], prefix) && !skip(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (p *parser) unknownAnnotations() {
	known := func(key string) bool { return isRecord(key) || slices.Contains(userKeys, key) }
	for _, key := range ownKeys(p.annotations, known) {
		switch key {
		case state.BypassLabel:
			p.fault(key, "is a label, not an annotation: move it to metadata.labels")
		case state.ZoneLabel, state.RackLabel, state.HostLabel, state.GroupLabel:
			p.fault(key, "is a label of nodes and pods, not an annotation: place pods with %s", CoordinatesKey)
		case prefix + "active-for", prefix + "preview-for":
			p.fault(key, "belongs on a Service, not on a workload: move it there")
		case prefix + "inject-pods":
			p.fault(key, "is a label of namespaces, not an annotation: move it there")
		case state.RevisionKey, state.AffinityKey, state.InjectedKey:
			p.fault(key, "is written by Nuwa, on the pod template: remove it here")
		default:
			p.unknown("metadata.annotations", "annotation", key, userKeys)
		}
	}
}

// printable gives a user's text as part of a path: as it is where that is safe, and otherwise quoted.
func printable(text string) string {
	if quoted := yamltree.Quote(text); len(quoted) != len(text)+2 || quoted != strconv.Quote(text) {
		return quoted
	}
	return text
}
