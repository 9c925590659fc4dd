package rollout

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// Kubernetes' defaults.
const (
	defaultDeadlineSeconds int32 = 600
	defaultHistoryLimit    int32 = 10
)

var defaultDeploymentLimit = intstr.FromString("25%")

// deployment drives a Deployment by resizing its ReplicaSets, inside a window in which the native controller
// accepts the sizes.
type deployment struct {
	*run
	// latest and fallback are the sets of the current and the stable revision. Either may be nil.
	latest, fallback *set
	strays           []*set
}

// set is a ReplicaSet with its live pods.
type set struct {
	*appsv1.ReplicaSet
	pods      []*pod
	size, to  int // as it is, and as planned
	available int
}

func newDeployment(r *run) driver {
	d := &deployment{run: r}
	sets := make([]*set, len(r.ReplicaSets))
	byName := map[string]*set{}
	for i, rs := range r.ReplicaSets {
		size := int(ptr.Deref(rs.Spec.Replicas, 0))
		sets[i] = &set{ReplicaSet: rs, size: size, to: size}
		byName[rs.Name] = sets[i]
	}
	for _, p := range r.pods {
		if owner := metav1.GetControllerOfNoCopy(p.object); owner != nil {
			p.Pool = owner.Name
		}
		if s := byName[p.Pool]; s != nil {
			s.pods = append(s.pods, p)
			if p.available {
				s.available++
			}
		}
	}
	// Several sets share a revision only where they have no stamp. The one that ran last is the revision's.
	slices.SortFunc(sets, func(a, b *set) int { return cmp.Or(b.sequence()-a.sequence(), cmp.Compare(a.Name, b.Name)) })
	for _, s := range sets {
		if len(s.pods) == 0 && s.Spec.Template.Annotations[state.RevisionKey] == "" {
			s.available = int(s.Status.ReadyReplicas) // pods that are out of view serve all the same
		}
		switch revision := r.revisionOf(s.Spec.Template.Annotations); {
		case d.latest == nil && revision == r.Status.Revision:
			d.latest = s
		case d.fallback == nil && revision != r.Status.Revision && r.isStable(revision) && (s.size > 0 || r.Status.StableRevision != state.UnknownRevision):
			d.fallback = s
		default:
			d.strays = append(d.strays, s)
		}
	}
	r.place(d.latest.name())
	if rollout := r.Policy.Rollout; rollout != nil && rollout.BlueGreen != nil && !r.first() {
		return blueGreen{d}
	}
	return d
}

func (s *set) sequence() int {
	n, _ := strconv.Atoi(s.Annotations[workload.SequenceKey]) // one that has none yet sorts last
	return n
}

// awaitsScale reports whether the native controller has yet to share out a new total to the set.
func (d *deployment) awaitsScale(s *set) bool {
	return s.Annotations[workload.DesiredReplicasKey] != strconv.Itoa(d.total)
}

func (s *set) name() string {
	if s == nil {
		return ""
	}
	return s.Name
}

// overfull reports whether the set has pods that the native controller has yet to remove.
func (s *set) overfull() bool { return s != nil && len(s.pods) > s.size }

// noRoom counts the pods that the set cannot start: unschedulable, or refused by a quota.
func (s *set) noRoom() int {
	n := count(s.pods, func(p *pod) bool { return !p.Unschedulable.IsZero() })
	if slices.ContainsFunc(s.Status.Conditions, func(c appsv1.ReplicaSetCondition) bool {
		return c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue
	}) {
		n += max(s.size-len(s.pods), 0)
	}
	return n
}

// lineup gives each released pod of the new revision a seat in its location, or failing that, the last free one.
func (d *deployment) lineup() lineup {
	slots := d.seatSlots(d.latest.name())
	waiting := map[string][]*pod{}
	released := slices.DeleteFunc(slices.Clone(d.pods), func(p *pod) bool { return !p.current || p.Gated })
	slices.SortStableFunc(released, func(a, b *pod) int { return one(b.available) - one(a.available) })
	for _, p := range released {
		waiting[p.Location] = append(waiting[p.Location], p)
	}
	seated := map[*pod]bool{}
	for i := range slots {
		if queue := waiting[slots[i].location]; len(queue) > 0 {
			slots[i].pod, slots[i].updated, seated[queue[0]] = queue[0], true, true
			waiting[slots[i].location] = queue[1:]
		}
	}
	released = slices.DeleteFunc(released, func(p *pod) bool { return seated[p] })
	for i := len(slots) - 1; i >= 0 && len(released) > 0; i-- {
		if slots[i].pod == nil {
			slots[i].pod, slots[i].updated, released = released[0], true, released[1:]
		}
	}
	return lineup{slots: slots, groups: d.groupOrder()}
}

func isAvailable(p *pod) bool { return p.available }

// limits resolves the user's maxSurge and maxUnavailable as the native controller does.
func (d *deployment) limits() (surge, unavailable int) {
	surge = scaled(d.own.MaxSurge, defaultDeploymentLimit, d.total, true)
	unavailable = scaled(d.own.MaxUnavailable, defaultDeploymentLimit, d.total, false)
	if surge == 0 {
		unavailable = max(unavailable, 1)
	}
	return surge, unavailable
}

func (d *deployment) maxUnavailable() int {
	_, unavailable := d.limits()
	return max(unavailable, 1)
}

func (d *deployment) deadline() time.Duration {
	return time.Duration(ptr.Deref(d.own.ProgressDeadlineSeconds, defaultDeadlineSeconds)) * time.Second
}

func (d *deployment) parked() (now, atEnd state.Blocker) {
	if object, ok := d.Workload.Object().(*appsv1.Deployment); ok && object.Spec.Paused {
		now = state.Blocker{
			Reason:  state.ReasonPaused,
			Message: "the Deployment is paused; next: kubectl rollout resume deployment/" + object.Name + " -n " + object.Namespace,
		}
	}
	return now, atEnd
}

// tidy gives old ReplicaSets their minReadySeconds back, since the native controller updates only the newest.
func (d *deployment) tidy() {
	d.settleTraffic()
	if d.Status.Window != nil {
		return
	}
	for _, s := range append(slices.Clone(d.strays), d.fallback) {
		if s != nil && s.Spec.MinReadySeconds == heldMinReady {
			d.plan.Resize = append(d.plan.Resize, Resize{Set: s.ReplicaSet, Replicas: clamp32(s.size), MinReadySeconds: d.own.MinReadySeconds})
		}
	}
}

// resize plans a set's patch, if its size or the native controller's annotations are to change.
func (d *deployment) resize(s *set, annotate bool) {
	if s == nil {
		return
	}
	minReady := s.Spec.MinReadySeconds
	// The native controller takes pods that never count as available for broken, and removes them before any other.
	if s != d.latest && minReady == heldMinReady {
		minReady = d.own.MinReadySeconds
	}
	surge, _ := d.window().resolve(d.total)
	annotations := map[string]string{workload.DesiredReplicasKey: strconv.Itoa(d.total), workload.MaxReplicasKey: strconv.Itoa(d.total + surge)}
	marked := s.Labels[state.ResizedLabel] != "" && !d.awaitsScale(s) && s.Annotations[workload.MaxReplicasKey] == annotations[workload.MaxReplicasKey]
	stale := annotate && s.to > 0 && !marked
	if s.to != s.size || stale || minReady != s.Spec.MinReadySeconds {
		d.plan.Resize = append(d.plan.Resize, Resize{Set: s.ReplicaSet, Replicas: clamp32(s.to), MinReadySeconds: minReady, Annotations: annotations})
	}
}

func clamp32(n int) int32 { return int32(min(max(n, 0), int(forever))) }
