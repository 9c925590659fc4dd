package propagate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "nuwa.io/nuwa/pkg/apis/v1"
	"nuwa.io/nuwa/pkg/inject"
	"nuwa.io/nuwa/pkg/internal/clip"
	"nuwa.io/nuwa/pkg/workload"
)

// The bounds of a status, whatever the size of the namespace.
const (
	skippedLimit = 20
	textLimit    = 400
)

// tally is where one Injector stands with the workloads.
type tally struct {
	matched, updated int32
	// These have the Injector's current state in a revision that is unfinished, or was undone.
	rolling, held, failed group
	// These lack it: for want of a turn, during a rollout of their own, or until their next change.
	queued, busy, deferred group
	skipped                []v1.SkippedWorkload
}

// group counts workloads, and names the first.
type group struct {
	count int
	first string
}

func (g *group) add(s *Standing) {
	if ref := workload.Ref(s.Workload); g.count == 0 || ref < g.first {
		g.first = ref
	}
	g.count++
}

func (g group) String() string {
	if g.count == 1 {
		return g.first
	}
	return fmt.Sprintf("%s and %d more", g.first, g.count-1)
}

func (t *tally) skip(s *Standing, reason string) {
	t.skipped = append(t.skipped, v1.SkippedWorkload{Kind: string(s.Workload.Kind()), Name: s.Workload.GetName(), Reason: clip.Text(reason, textLimit)})
}

// status is false if the Injector has this status already.
func (t *tally) status(injector *v1.Injector, now time.Time) (Status, bool) {
	if injector.Spec.Selector == nil { // it could not be read, and neither could its status
		return Status{}, false
	}
	byWorkload := func(a, b v1.SkippedWorkload) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	}
	slices.SortStableFunc(t.skipped, byWorkload)
	t.skipped = slices.CompactFunc(t.skipped, func(a, b v1.SkippedWorkload) bool { return byWorkload(a, b) == 0 })
	status := v1.InjectorStatus{
		ObservedGeneration: injector.Generation, Conditions: slices.Clone(injector.Status.Conditions),
		Matched: t.matched, Updated: t.updated, Skipped: t.skipped[:min(len(t.skipped), skippedLimit)],
	}
	ready := metav1.Condition{
		Type: v1.ConditionReady, Status: metav1.ConditionFalse, ObservedGeneration: injector.Generation, LastTransitionTime: metav1.NewTime(now),
	}
	ready.Reason, ready.Message = t.describe(injector)
	ready.Message = clip.Text(ready.Message, textLimit)
	if slices.Contains([]string{v1.ReasonApplied, v1.ReasonNoWorkloads, v1.ReasonOnNextChange}, ready.Reason) {
		ready.Status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&status.Conditions, ready)
	return Status{Injector: injector, InjectorStatus: status}, !equality.Semantic.DeepEqual(status, injector.Status)
}

// describe picks what a person most needs to know.
func (t *tally) describe(injector *v1.Injector) (reason, message string) {
	switch faults := inject.Validate(injector); {
	case len(faults) > 0:
		return v1.ReasonInvalid, faults.ToAggregate().Error()
	case t.failed.count > 0:
		return v1.ReasonRolloutFailed, fmt.Sprintf("the change failed in %s, so it goes no further; next: fix or revert the Injector", t.failed)
	case t.rolling.count > 0:
		return v1.ReasonRollingOut, fmt.Sprintf("rolling out to %s, with %d to follow", t.rolling, t.queued.count+t.busy.count)
	case len(t.skipped) > 0:
		first := t.skipped[0]
		return v1.ReasonSkipped, fmt.Sprintf("left out of %s: %s", group{len(t.skipped), strings.ToLower(first.Kind) + "/" + first.Name}, first.Reason)
	case t.held.count > 0:
		return v1.ReasonNeedsPromotion, fmt.Sprintf("the change is held at a stage in %s; next: kubectl nuwa promote", t.held)
	case t.busy.count > 0:
		return v1.ReasonWorkloadBusy, fmt.Sprintf("the change follows the unfinished rollout of %s", t.busy)
	case t.deferred.count > 0:
		return v1.ReasonOnNextChange, fmt.Sprintf("the change comes with the next template change of %s", t.deferred)
	case t.matched == 0:
		return v1.ReasonNoWorkloads, "it selects no Deployment, StatefulSet or DaemonSet"
	}
	return v1.ReasonApplied, "every workload that it selects has its current content"
}
