// Package rollout decides a workload's next step from a snapshot and a clock reading: which stage it is in, which
// gated pods may start and where, and which pods must go.
package rollout

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// Snapshot is one workload and its surroundings. Nothing in it is changed.
type Snapshot struct {
	Workload workload.Workload
	Policy   policy.Policy
	Status   state.Status
	Record   state.Record

	// Pods and ReplicaSets are those that the workload owns.
	Pods        []*corev1.Pod
	ReplicaSets []*appsv1.ReplicaSet
	Nodes       []*corev1.Node
	Keys        placement.KeyLists
	// Index, if set, is that of Nodes, shared with other workloads' snapshots.
	Index *placement.Index
	// Volumes holds the bound volumes of the pods' claims, by the claim's name.
	Volumes map[string]*corev1.PersistentVolume
	// Room holds the full locations in which one more pod would now fit.
	Room map[string]bool
	// Verdict is the latest result of the current revision's checks.
	Verdict Verdict
	// Selected holds the pod-template-hash in the selector of each active Service: "" for one that is not pinned.
	Selected []string
	// Astray names an active Service, if any, whose own selector does not match the current template.
	Astray string

	Now time.Time
}

// Verdict is the result of running all of a workload's checks once. The zero value is no result.
type Verdict struct {
	// At is when the first query was sent.
	At time.Time
	// Failure describes a check that is out of bounds, with its value.
	Failure string
	// Problem describes a check that gave no value. It holds the stage, and never fails it.
	Problem string
	// Blind is how much of the soak has passed with a Problem. The soak is that much longer.
	Blind time.Duration
}

// Plan is what to do now. Its actions are right under the stored status, so they need not wait for the new one.
type Plan struct {
	Status state.Status

	// The actions, in the order in which to take them.
	Edits []*Edit
	// RestoreStable asks that a StatefulSet's status.currentRevision name the stable revision before any pod goes.
	RestoreStable bool
	Delete        []*corev1.Pod // never Ready ones
	Evict         []*corev1.Pod
	Resize        []Resize

	// ChecksDue is set while the checks should run. A result from that time or later can end the stage.
	ChecksDue time.Time
	// Wake is when to plan again if nothing else happens, or zero.
	Wake time.Time

	// Drift is the number of pods off their shares, and Queued the number at the gate that no stage holds.
	Drift, Queued int
}

// Edit is one patch to a pod.
type Edit struct {
	Pod          *corev1.Pod
	Release      bool // lift the gate
	NodeSelector map[string]string
	Labels       map[string]string
	Cost         *int
	// NodeTerms and Reserved go with a release to a chosen node: the required node affinity, and state.ReservedKey.
	NodeTerms []corev1.NodeSelectorTerm
	Reserved  string
}

// Resize is one patch to a ReplicaSet.
type Resize struct {
	Set             *appsv1.ReplicaSet
	Replicas        int32
	MinReadySeconds int32
	// Annotations make the Deployment controller accept the size as its own.
	Annotations map[string]string
}

// Decide plans one step.
func Decide(s Snapshot) Plan {
	r := newRun(s)
	r.plan.Status.Unblock()
	var allowance allowance
	if r.staged() {
		allowance = r.stepStages()
	} else {
		r.followNative()
	}
	r.openGate(allowance)
	r.rebalance()
	for _, blocker := range r.blockers {
		r.plan.Status.Block(blocker.Reason, blocker.Message)
	}
	return r.plan
}
