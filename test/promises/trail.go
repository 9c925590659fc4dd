package promises

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"nuwa.io/nuwa/pkg/state"
)

// trailLength is how many of a workload's changes a violation shows.
const trailLength = 50

// trail is what led up to the present, for a violation's message.
type trail []step

// step is a change to the workload or its pods, or else to one of its ReplicaSets.
type step struct {
	at     Mark
	moment Moment
	set    *appsv1.ReplicaSet
}

func (t trail) with(at Mark, m Moment) trail { return t.add(step{at: at, moment: m}) }

// withSet notes a change to a ReplicaSet's spec, or to the number of its available pods.
func (t trail) withSet(at Mark, set *appsv1.ReplicaSet) trail {
	for _, s := range slices.Backward(t) {
		if s.set != nil && s.set.UID == set.UID {
			if s.set.Generation == set.Generation && s.set.Status.AvailableReplicas == set.Status.AvailableReplicas {
				return t
			}
			break
		}
	}
	return t.add(step{at: at, set: set})
}

func (t trail) add(s step) trail { return append(t[max(len(t)-trailLength+1, 0):], s) }

// sizedBy names the field manager that last set a ReplicaSet's size.
func sizedBy(set *appsv1.ReplicaSet) string {
	for _, entry := range set.ManagedFields {
		if entry.Subresource == "" && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:replicas"`)) {
			return entry.Manager
		}
	}
	return ""
}

func (t trail) String() string {
	var text strings.Builder
	for _, s := range t {
		if set := s.set; set != nil {
			fmt.Fprintf(&text, "\n  %d   set %.4s: size %d by %s, %d available after %ds", s.at, set.Spec.Template.Annotations[state.RevisionKey],
				*set.Spec.Replicas, sizedBy(set), set.Status.AvailableReplicas, set.Spec.MinReadySeconds)
			continue
		}
		m := s.moment
		var pods []string
		for _, p := range m.Pods {
			condition := "unready"
			if Gated(p) {
				condition = "gated"
			} else if Ready(p) {
				condition = "ready"
			}
			pods = append(pods, fmt.Sprintf("%.4s/%s", p.Annotations[state.RevisionKey], condition))
		}
		slices.Sort(pods)
		settings := m.Workload.Settings()
		fmt.Fprintf(&text, "\n  %d %.4s %s %s, replicas %d, surge %v, unavailable %v: %s", s.at, m.Status.Revision, m.Status.Phase,
			m.Status.Stage, m.Workload.Replicas(), settings.MaxSurge, settings.MaxUnavailable, strings.Join(pods, " "))
	}
	return text.String()
}
