package storage

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"nuwa.io/nuwa/pkg/placement/storage"
	"nuwa.io/nuwa/pkg/rollout"
)

const (
	// rejectionGrace lets the scheduler's own caches catch up with a new claim, and the scheduler try again.
	rejectionGrace = 3 * time.Second
	// rejectionMemory is how long rejected nodes are avoided, from the last rejection.
	rejectionMemory = 5 * time.Minute
)

// refusal is a pod that the scheduler will not put on its chosen node, and that has another to go to.
type refusal struct {
	pod          *corev1.Pod
	node, reason string
}

// screen finds the pods to give up, and gives the pods as placement should see them. Only one that is known to have
// no other node looks unschedulable, since that means that its location is full.
func (t *turn) screen() (pods []*corev1.Pod, refused []refusal) {
	if !t.Now.Before(t.forgetAt) {
		t.rejected = nil
	}
	pods = slices.Clone(t.Pods)
	for i, pod := range pods {
		at := slices.IndexFunc(pod.Status.Conditions, isRejection)
		if at < 0 || pod.Spec.NodeName != "" || pod.DeletionTimestamp != nil {
			continue
		}
		promise, promised := storage.ReadPromise(pod)
		if !promised || pod.Status.NominatedNodeName != "" { // the scheduler is making room for it
			continue
		}
		t.waiting = true
		t.reached(t.forgetAt)
		switch {
		case !t.reached(promise.At.Add(rejectionGrace)):
		case !t.fresh() && len(t.Status.Outages) == 0: // a source that is still being read shows nothing to be full
		case t.hasAlternative(pod, promise.Node):
			refused = append(refused, refusal{pod: pod, node: promise.Node, reason: pod.Status.Conditions[at].Message})
		default:
			continue
		}
		masked := *pod
		masked.Status.Conditions = slices.Delete(slices.Clone(pod.Status.Conditions), at, at+1)
		pods[i] = &masked
	}
	return pods, refused
}

func (t *turn) hasAlternative(pod *corev1.Pod, chosen string) bool {
	if node := t.node(chosen); node != nil { // a pod does not repel its own replacement
		t.apart.Add(node, -1)
		defer t.apart.Add(node, 1)
	}
	preference := t.preference(nil) // the pod's nodeSelector holds its location by now
	avoid := preference.Avoid
	preference.Avoid = func(node *corev1.Node) bool { return node.Name == chosen || avoid(node) }
	return t.fresh() && t.ledger.HasAlternative(pod, preference)
}

// isRejection includes a scheduler's error, which is what a provisioner's refusal of the node becomes.
func isRejection(c corev1.PodCondition) bool {
	return c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse && c.Reason != corev1.PodReasonSchedulingGated
}

// giveUp deletes the refused pods, since a pod that has passed the gate cannot be sent elsewhere.
func (t *turn) giveUp(plan *rollout.Plan, refused []refusal) {
	for _, r := range refused {
		if slices.ContainsFunc(plan.Delete, func(p *corev1.Pod) bool { return p.UID == r.pod.UID }) {
			continue
		}
		plan.Delete = append(plan.Delete, r.pod)
		if t.rejected == nil {
			t.rejected = map[string]bool{}
		}
		if !t.rejected[r.node] {
			t.events.Eventf(t.Workload.Object(), corev1.EventTypeWarning, "NodeRejected",
				"the scheduler rejected node %s for pod %s, so its replacement tries another: %s", r.node, r.pod.Name, r.reason)
		}
		// A location in which every node refuses must stay full for long enough to overflow.
		memory := rejectionMemory
		if t.Policy.Placement != nil {
			memory = max(memory, 2*t.Policy.Placement.Rebalance)
		}
		t.rejected[r.node], t.forgetAt = true, t.Now.Add(memory)
	}
}
