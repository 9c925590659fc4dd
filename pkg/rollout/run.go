package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// run is the working state of one Decide.
type run struct {
	Snapshot
	plan     Plan
	blockers []state.Blocker

	driver driver
	own    state.Settings // the user's, also during a hold
	total  int
	pods   []*pod // the live ones, oldest first
	byName map[string]*pod
	layout *placement.Layout // nil without placement
	target *placement.Target // nil without placement, and for a DaemonSet
	// shrinking holds the pools whose deletion costs, for now, mark the pods that a stage removes.
	shrinking map[string]bool
}

func newRun(s Snapshot) *run {
	r := &run{
		Snapshot: s, plan: Plan{Status: s.Status},
		own: s.Record.Restore(s.Workload.Settings()), total: int(s.Workload.Replicas()), shrinking: map[string]bool{},
	}
	template := s.Workload.Template()
	if affinity, err := state.ReadAffinity(template.Annotations); err == nil && s.Policy.Placement != nil {
		if s.Index == nil {
			s.Index = placement.NewIndex(s.Nodes)
		}
		r.layout = s.Index.Layout(s.Policy.Placement, affinity.Keys, &template.Spec)
	}
	r.observePods()
	r.driver = kinds[s.Workload.Kind()].driver(r)
	return r
}

// place works out where the pods belong. The drivers of the kinds that have shares call it, once their pods have pools.
func (r *run) place(current string) {
	if r.layout == nil {
		return
	}
	r.target = placement.NewTarget(placement.Situation{
		Layout: r.layout, Total: r.total, Pods: placed(r.pods), Current: current,
		Seed:    r.Workload.GetNamespace() + "/" + r.Workload.GetName(),
		Outages: r.Status.Outages, Room: r.Room, Now: r.Now,
	})
}

func (r *run) staged() bool { return r.Policy.Rollout != nil && r.Status.Staged() }

// first reports whether there is no stable revision to fall back on.
func (r *run) first() bool { return r.Status.StableRevision == "" }

func (r *run) block(reason state.Reason, format string, args ...any) {
	r.blockers = append(r.blockers, state.Blocker{Reason: reason, Message: fmt.Sprintf(format, args...)})
}

func (r *run) say(phase state.Phase, reason state.Reason, format string, args ...any) {
	r.plan.Status.Phase, r.plan.Status.Reason, r.plan.Status.Message = phase, reason, fmt.Sprintf(format, args...)
}

// command spells out a plugin command for this workload.
func command(w workload.Workload, verb string) string {
	return fmt.Sprintf("kubectl nuwa %s %s -n %s", verb, workload.Ref(w), cmp.Or(w.GetNamespace(), corev1.NamespaceDefault))
}

// reached reports whether a time has come, and otherwise asks to be woken then.
func (r *run) reached(t time.Time) bool {
	if t.After(r.Now) && (r.plan.Wake.IsZero() || t.Before(r.plan.Wake)) {
		r.plan.Wake = t
	}
	return !t.After(r.Now)
}

func (r *run) edit(p *pod) *Edit {
	if p.edit == nil {
		p.edit = &Edit{Pod: p.object}
		r.plan.Edits = append(r.plan.Edits, p.edit)
	}
	return p.edit
}

// remove takes a pod away, unless it is Ready and that would leave more than this many unavailable.
func (r *run) remove(p *pod, unavailable int) bool {
	switch {
	case p.removed:
		return true
	case !p.Ready:
		r.plan.Delete = append(r.plan.Delete, p.object)
	case r.count(func(o *pod) bool { return o.available && o != p && !o.removed }) >= r.total-unavailable:
		r.plan.Evict = append(r.plan.Evict, p.object)
	default:
		return false
	}
	p.removed = true
	return true
}

// busy reports whether the plan so far changes which pods there are.
func (r *run) busy() bool {
	return len(r.plan.Delete)+len(r.plan.Evict)+len(r.plan.Resize) > 0
}

func (r *run) count(test func(*pod) bool) int { return count(r.pods, test) }

func (r *run) any(test func(*pod) bool) bool { return slices.ContainsFunc(r.pods, test) }

func count[T any](items []T, test func(T) bool) int {
	n := 0
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

// scaled resolves a count or percentage. The API server has validated it; in a preview it may be absent.
func scaled(value *intstr.IntOrString, fallback intstr.IntOrString, total int, roundUp bool) int {
	n, err := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(value, fallback), total, roundUp)
	if err != nil {
		return 0
	}
	return n
}

// pods spells a number of pods.
func pods(n int) string {
	if n == 1 {
		return "1 pod"
	}
	return fmt.Sprintf("%d pods", n)
}

func one(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
