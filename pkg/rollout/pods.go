package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/state"
)

const (
	// crashRestarts is how many restarts mark an unready container as crash-looping even between its back-offs.
	crashRestarts = 3
	// startLimit is how long a pod may take to turn Ready, or Ready again, before it no longer counts as starting.
	startLimit = 10 * time.Minute
)

// pod is one live pod, as the planner sees it.
type pod struct {
	placement.Pod
	object *corev1.Pod

	revision        string
	current, stable bool
	// available means Ready for the user's minReadySeconds, which the hold keeps the native controller from judging.
	available  bool
	readySince time.Time
	changed    time.Time // when it was created, or last turned Ready or unready
	failure    state.Blocker

	edit    *Edit
	removed bool
}

func placed(pods []*pod) []*placement.Pod {
	list := make([]*placement.Pod, len(pods))
	for i, p := range pods {
		list[i] = &p.Pod
	}
	return list
}

func (r *run) observePods() {
	r.byName = make(map[string]*pod, len(r.Pods))
	for _, object := range r.Pods {
		if object.DeletionTimestamp != nil || object.Status.Phase == corev1.PodSucceeded || object.Status.Phase == corev1.PodFailed {
			continue
		}
		p := r.observe(object)
		if r.layout != nil {
			r.locate(p, r.layout.Node(object.Spec.NodeName))
		}
		r.pods, r.byName[p.Name] = append(r.pods, p), p
	}
	slices.SortFunc(r.pods, func(a, b *pod) int {
		return cmp.Or(a.object.CreationTimestamp.Compare(b.object.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
}

func (r *run) observe(object *corev1.Pod) *pod {
	p := &pod{object: object, revision: r.revisionOf(object.Annotations)}
	p.Name, p.Gated, p.Scheduled = object.Name, Gated(object), object.Spec.NodeName != ""
	p.current = p.revision == r.Status.Revision
	p.stable = r.isStable(p.revision)
	p.changed = object.CreationTimestamp.Time
	for _, c := range object.Status.Conditions {
		if c.Type == corev1.PodReady && c.LastTransitionTime.After(p.changed) {
			p.changed = c.LastTransitionTime.Time
		}
		switch {
		case c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue:
			p.Ready, p.readySince = true, c.LastTransitionTime.Time
		case c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable && !p.Scheduled:
			p.Unschedulable = cmp.Or(c.LastTransitionTime.Time, object.CreationTimestamp.Time)
		}
	}
	p.available = p.Ready && (r.own.MinReadySeconds == 0 || r.reached(p.readySince.Add(r.minReady())))
	if !p.Ready {
		p.failure = failure(object)
	}
	return p
}

func (r *run) locate(p *pod, node *corev1.Node) {
	object := p.object
	p.Foreign = object.Annotations[state.AffinityKey] != r.Workload.Template().Annotations[state.AffinityKey]
	p.Placed = object.Labels[state.GroupLabel] != ""
	p.Stranded = p.Scheduled && (node == nil || placement.Lost(node))
	if cost, err := strconv.Atoi(object.Annotations[corev1.PodDeletionCost]); err == nil {
		p.Cost = cost
	}
	if !p.Gated {
		p.Location = r.layout.Locate(object, node)
	}
	for _, v := range object.Spec.Volumes {
		if claim := v.PersistentVolumeClaim; claim != nil {
			if volume := r.Volumes[claim.ClaimName]; volume != nil && placement.Binds(volume) {
				p.Volumes = append(p.Volumes, volume)
			}
		}
	}
}

func (r *run) minReady() time.Duration { return time.Duration(r.own.MinReadySeconds) * time.Second }

// revisionOf reads the stamp of a pod or template. One with none is of the revision from before the opt-in.
func (r *run) revisionOf(annotations map[string]string) string {
	if stamp := annotations[state.RevisionKey]; stamp != "" {
		return stamp
	}
	if r.Workload.Template().Annotations[state.RevisionKey] == "" {
		return r.Status.Revision
	}
	if r.Record.Stable.Label == "" {
		return r.Record.Stable.Name
	}
	return ""
}

func (r *run) isStable(revision string) bool {
	if r.Status.StableRevision == state.UnknownRevision {
		return revision != r.Status.Revision
	}
	return !r.first() && revision == r.Status.StableRevision
}

// starting reports whether the pod is on its way to being available, with no sign that it will not get there.
func (r *run) starting(p *pod) bool {
	return !p.available && p.failure.Reason == "" && p.Unschedulable.IsZero() && !r.reached(p.changed.Add(startLimit))
}

// Gated reports whether a pod carries Nuwa's scheduling gate.
func Gated(p *corev1.Pod) bool {
	return slices.ContainsFunc(p.Spec.SchedulingGates, func(g corev1.PodSchedulingGate) bool { return g.Name == state.Gate })
}

// failure says how a pod that is not Ready has failed, if it has.
func failure(p *corev1.Pod) state.Blocker {
	for _, c := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		var waiting string
		if c.State.Waiting != nil {
			waiting = c.State.Waiting.Reason
		}
		switch {
		case slices.Contains([]string{"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"}, waiting):
			return state.Blocker{Reason: state.ReasonImagePull, Message: fmt.Sprintf("pod %s cannot pull image %s", p.Name, c.Image)}
		case waiting == "CrashLoopBackOff" || (!c.Ready && c.RestartCount >= crashRestarts && c.State.Terminated != nil && c.State.Terminated.ExitCode != 0):
			return state.Blocker{Reason: state.ReasonCrashLoop, Message: fmt.Sprintf("container %s of pod %s is crash-looping", c.Name, p.Name)}
		}
	}
	return state.Blocker{}
}

// failed gives the failure of the oldest failing pod of the current revision.
func (r *run) failed() (state.Blocker, bool) {
	for _, p := range r.pods {
		if p.current && p.failure.Reason != "" {
			return p.failure, true
		}
	}
	return state.Blocker{}, false
}
