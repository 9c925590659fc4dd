package promises

import (
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"nuwa.io/nuwa/pkg/workload"
)

// excuses is what the caller has owned up to.
type excuses struct {
	pods map[types.UID]bool
	// outages holds the moments at which Nuwa went down and came up, in turn.
	outages []Mark
}

func (e excuses) down(at Mark) bool {
	before, _ := slices.BinarySearch(e.outages, at)
	return before%2 == 1
}

// ledger judges events, given in the order in which they were stored.
type ledger struct {
	excuses    excuses
	nodes      map[string]*corev1.Node
	accounts   map[string]*account
	violations []error
}

// account is what the ledger knows of one workload.
type account struct {
	workload workload.Workload // nil before it is created and after it is deleted
	pods     map[types.UID]*corev1.Pod
	hold     hold
	floor    floor
	trail    trail
}

func newLedger(e excuses) *ledger {
	return &ledger{excuses: e, nodes: map[string]*corev1.Node{}, accounts: map[string]*account{}}
}

func (l *ledger) account(ref string) *account {
	if l.accounts[ref] == nil {
		l.accounts[ref] = &account{pods: map[types.UID]*corev1.Pod{}, hold: newHold()}
	}
	return l.accounts[ref]
}

func (l *ledger) moment(ref string) Moment {
	a, m := l.account(ref), Moment{Nodes: slices.Collect(maps.Values(l.nodes))}
	if a.workload != nil {
		m.set(a.workload)
	}
	for _, p := range a.pods {
		m.add(p)
	}
	m.sort()
	return m
}

func (l *ledger) apply(e event) {
	switch object := e.object.(type) {
	case *corev1.Node:
		if l.nodes[object.Name] = object; e.deleted {
			delete(l.nodes, object.Name)
		}
	case *corev1.Pod:
		l.applyPod(e, object)
	case *appsv1.ReplicaSet:
		if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
			a := l.account("deployment/" + owner.Name)
			a.trail = a.trail.withSet(e.at, object)
		}
	case runtime.Object:
		w, _ := workload.Of(object)
		ref := workload.Ref(w)
		a := l.account(ref)
		if e.deleted || w.GetDeletionTimestamp() != nil {
			*a = account{pods: map[types.UID]*corev1.Pod{}, hold: newHold()}
			return
		}
		a.workload = w
		m := l.moment(ref)
		a.trail = a.trail.with(e.at, m)
		a.hold.follow(m)
		a.floor.follow(m)
	}
}

func (l *ledger) applyPod(e event, p *corev1.Pod) {
	ref := ownerOf(p)
	a := l.account(ref)
	before := a.pods[p.UID]
	if a.pods[p.UID] = p; e.deleted {
		delete(a.pods, p.UID)
	}
	after := a.pods[p.UID]
	if a.workload == nil || (live(before) == live(after) && serves(before) == serves(after) && released(before) == released(after)) {
		return
	}
	m := l.moment(ref)
	a.trail = a.trail.with(e.at, m)
	// A pod that stops being Ready, or whose node can no longer have it, was not taken by Nuwa.
	taken := live(before) && (e.deleted || p.DeletionTimestamp != nil) && !l.excuses.pods[p.UID] && belongs(m, p)
	if live(before) && !live(after) {
		a.hold.left(p, taken)
	}
	if serves(before) && !serves(after) {
		l.report(e, "Available", a.floor.lost(m, p, taken))
	}
	a.floor.rise(m)
	if released(after) && !released(before) {
		if err := a.hold.admit(m, p); !l.excuses.down(e.at) {
			l.report(e, "Held", err)
		}
	}
}

func (l *ledger) report(e event, promise string, err error) {
	if err != nil {
		l.violations = append(l.violations, fmt.Errorf("%s is broken for %s at resourceVersion %d: %w%s",
			promise, refOf(e.object), e.at, err, l.account(refOf(e.object)).trail))
	}
}

func serves(p *corev1.Pod) bool { return live(p) && Ready(p) }

// released is stricter than scheduled: past the gate, only the scheduler's pace keeps a pod from running.
func released(p *corev1.Pod) bool { return live(p) && !Gated(p) }
