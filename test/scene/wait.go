package scene

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/test/cluster"
	"nuwa.io/nuwa/test/promises"
)

// A Condition says why a workload is not yet as wanted, or gives nil. promises.Exact and promises.AtRest are two.
type Condition = func(promises.Moment) error

// Counts are numbers of pods, by image or by location. A zero is the same as no entry.
type Counts map[string]int

// Eventually waits until a check passes. It is for what the watcher does not follow, and may call the API server.
func (s *Scene) Eventually(check func() error) {
	s.T.Helper()
	s.poll(100*time.Millisecond, check)
}

func (s *Scene) poll(interval time.Duration, check func() error) {
	s.T.Helper()
	var last error
	err := wait.PollUntilContextTimeout(s.T.Context(), interval, Patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	if err != nil {
		s.T.Fatalf("after %s: %v", Patience, last)
	}
}

// Mark gives the present moment, for History.
func (s *Scene) Mark() promises.Mark {
	s.T.Helper()
	ctx, cancel := context.WithTimeout(s.T.Context(), Patience)
	defer cancel()
	mark, err := s.Watcher.Sync(ctx)
	s.Must(err)
	return mark
}

// Now gives the workload with its pods.
func (w *Workload) Now() promises.Moment {
	w.s.T.Helper()
	w.s.Mark()
	return w.s.Watcher.Now(w.Ref)
}

// History gives the workload at a mark, and after each change since.
func (w *Workload) History(from promises.Mark) []promises.Moment {
	w.s.T.Helper()
	history, err := w.s.Watcher.History(w.s.T.Context(), w.Ref, from)
	w.s.Must(err)
	return history
}

// Await waits until all conditions hold at once.
func (w *Workload) Await(conditions ...Condition) *Workload {
	w.s.T.Helper()
	w.s.Mark()
	w.s.poll(25*time.Millisecond, func() error { return w.holds(w.s.Watcher.Now(w.Ref), conditions) })
	return w
}

func (w *Workload) holds(m promises.Moment, conditions []Condition) error {
	if m.Workload == nil {
		return fmt.Errorf("%s does not exist", w.Ref)
	}
	var faults []error
	for _, condition := range conditions {
		if err := condition(m); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", w.Ref, err))
		}
	}
	return errors.Join(faults...)
}

// Rests waits until the workload is at rest with exact shares, and any further conditions hold.
func (w *Workload) Rests(conditions ...Condition) *Workload {
	w.s.T.Helper()
	return w.Await(append(conditions, promises.Exact)...)
}

// WaitsAt waits until the revision waits for a promotion at a stage, with these pods running, by image.
func (w *Workload) WaitsAt(stage string, images Counts) *Workload {
	w.s.T.Helper()
	return w.Await(Phase(state.Waiting), Reason(state.ReasonPromotion), Stage(stage), Runs(images))
}

// Throughout checks that the conditions have held at every change since a mark.
func (w *Workload) Throughout(from promises.Mark, conditions ...Condition) *Workload {
	w.s.T.Helper()
	for _, m := range w.History(from) {
		if err := w.holds(m, conditions); err != nil {
			w.s.T.Fatalf("did not hold throughout: %v", err)
		}
	}
	return w
}

// Stays waits for the conditions, and checks that they then hold while the cluster has every chance to act.
func (w *Workload) Stays(conditions ...Condition) *Workload {
	w.s.T.Helper()
	from := w.Await(conditions...).s.Mark()
	w.s.Settle()
	return w.Throughout(from, conditions...)
}

// CheckNoDiff checks that the manifest shows no diff. kubectl reads the object twice, so it is asked again
// if the native controller has written the status in between.
func (w *Workload) CheckNoDiff(flags ...string) *Workload {
	w.s.T.Helper()
	var err error
	w.s.Eventually(func() error {
		before := w.Stored().GetResourceVersion()
		if _, err = w.TryKubectl(append([]string{"diff"}, flags...)...); w.Stored().GetResourceVersion() != before {
			return err
		}
		return nil
	})
	w.s.Must(err)
	return w
}

// CheckQuiet checks that an action changes neither the template nor the pods.
func (w *Workload) CheckQuiet(action func()) *Workload {
	w.s.T.Helper()
	from := w.s.Mark()
	action()
	w.s.Settle()
	w.s.Must(promises.Quiet(w.History(from)))
	return w
}

// Settle gives evidence that the controllers have worked through what was stored before the call: it takes a new
// workload of one pod past the native controllers, Nuwa's gate, the scheduler and the kubelet, and removes it again.
func (s *Scene) Settle() {
	s.T.Helper()
	probe := s.Deployment(fmt.Sprint("probe-", serial.Add(1)), 1, Pod(func(spec *corev1.PodSpec) {
		spec.NodeSelector = nil
		spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{
				{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{cluster.SystemNode}},
			}}},
		}}}
		spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	}))
	s.workloads = s.workloads[:len(s.workloads)-1]
	if s.down {
		probe.Apply().Await(ReadyPods(1))
	} else {
		probe.Apply(Strategy("Alpha"), Annotate("nuwa.io/first-rollout", "staged"), Annotate("nuwa.io/inject", "false")).Await(Phase(state.Waiting))
	}
	s.Must(probe.resource().Delete(s.T.Context(), probe.Manifest.GetName(), metav1.DeleteOptions{}))
}

func equal[T comparable](what string, want T, got func(promises.Moment) T) Condition {
	return func(m promises.Moment) error {
		if got(m) != want {
			return fmt.Errorf("%s is %v, want %v", what, got(m), want)
		}
		return nil
	}
}

// Phase holds when the status has this phase.
func Phase(phase state.Phase) Condition {
	return equal("the phase", phase, func(m promises.Moment) state.Phase { return m.Status.Phase })
}

// Stage holds when the status has this stage.
func Stage(stage string) Condition {
	return equal("the stage", stage, func(m promises.Moment) string { return m.Status.Stage })
}

// Reason holds when the status has this reason.
func Reason(reason state.Reason) Condition {
	return equal("the reason", reason, func(m promises.Moment) state.Reason { return m.Status.Reason })
}

// Blocked holds when the status has a blocker with this reason.
func Blocked(reason state.Reason) Condition {
	return equal("blocker "+string(reason), true, func(m promises.Moment) bool {
		return slices.ContainsFunc(m.Status.Blockers, func(b state.Blocker) bool { return b.Reason == reason })
	})
}

// ReadyPods holds when this many pods are Ready.
func ReadyPods(n int) Condition {
	return equal("the number of Ready pods", n, func(m promises.Moment) int { return m.Count(promises.Ready) })
}

// GatedPods holds when this many pods wait at the gate.
func GatedPods(n int) Condition {
	return equal("the number of gated pods", n, func(m promises.Moment) int { return m.Count(promises.Gated) })
}

// AtLeastReady holds when this many pods are Ready, or more.
func AtLeastReady(n int) Condition {
	return func(m promises.Moment) error {
		if ready := m.Count(promises.Ready); ready < n {
			return fmt.Errorf("%d pods are Ready, want at least %d", ready, n)
		}
		return nil
	}
}

// Runs holds when the scheduled pods have these images, as ImageOf reads them.
func Runs(images Counts) Condition {
	return tally("by image", images, func(_ promises.Moment, p *corev1.Pod) string { return ImageOf(p) })
}

// Zones holds when the scheduled pods that pass the tests are in these zones, by their nodes' labels.
func Zones(counts Counts, tests ...func(*corev1.Pod) bool) Condition {
	return On(state.ZoneLabel, counts, tests...)
}

// Hosts is like Zones.
func Hosts(counts Counts, tests ...func(*corev1.Pod) bool) Condition {
	return On(state.HostLabel, counts, tests...)
}

// On is like Zones, for any node label.
func On(key string, counts Counts, tests ...func(*corev1.Pod) bool) Condition {
	return tally("by "+key, counts, func(m promises.Moment, p *corev1.Pod) string {
		if node := m.Node(p); node != nil {
			return node.Labels[key]
		}
		return p.Spec.NodeName
	}, tests...)
}

func tally(what string, want Counts, key func(promises.Moment, *corev1.Pod) string, tests ...func(*corev1.Pod) bool) Condition {
	want = maps.Clone(want)
	maps.DeleteFunc(want, func(_ string, n int) bool { return n == 0 })
	return func(m promises.Moment) error {
		got := Counts{}
		for _, p := range m.Select(append(slices.Clone(tests), promises.Scheduled)...) {
			got[key(m, p)]++
		}
		if !maps.Equal(got, want) {
			return fmt.Errorf("the scheduled pods %s are %v, want %v", what, got, want)
		}
		return nil
	}
}

// ImageOf gives the image of a pod's container "app", or with none, of the one that kubectl logs would choose.
func ImageOf(p *corev1.Pod) string {
	for _, name := range []string{"app", p.Annotations["kubectl.kubernetes.io/default-container"]} {
		if i := slices.IndexFunc(p.Spec.Containers, func(c corev1.Container) bool { return c.Name == name }); i >= 0 {
			return p.Spec.Containers[i].Image
		}
	}
	return p.Spec.Containers[0].Image
}

// Running gives a test for the pods with an image.
func Running(image string) func(*corev1.Pod) bool {
	return func(p *corev1.Pod) bool { return ImageOf(p) == image }
}
