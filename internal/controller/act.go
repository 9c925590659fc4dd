package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"nuwa.io/nuwa/internal/cache"
	"nuwa.io/nuwa/pkg/rollout"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

const (
	// editsPerTurn ends a workload's turn, so that its burst cannot keep a worker from other workloads' pods.
	editsPerTurn = 256
	// editsInFlight is how many of one workload's pods are patched at once.
	editsInFlight = 16
	// evictionRetry is the wait after a refused eviction. PodDisruptionBudgets are not watched.
	evictionRetry = 2 * time.Second
)

// errStale means that the plan was made for a workload that has since changed.
var errStale = errors.New("the cached workload is out of date")

// act carries out a plan, adding to its status what was refused. It gives the number of pods released.
func (c *controller) act(ctx context.Context, s rollout.Snapshot, plan *rollout.Plan, m *memory) (int, error) {
	w := s.Workload
	// A replacement that misses the webhook is not gated. It would land anywhere, to be removed again without end.
	var unreachable error
	if len(plan.Delete)+len(plan.Evict) > 0 && s.Policy.Gated() {
		unreachable = cache.ReachWebhook(ctx, c.client, w)
	}
	// This comes last, since nothing can make an eviction depend on the workload's version.
	if needsFreshWorkload(s, plan) {
		live, err := cache.Fetch(ctx, c.client, cache.KeyOf(w))
		if ignoreNotFound(err) != nil {
			plan.Status = s.Status
			return 0, err
		}
		if err != nil || !cache.Unedited(live, w) {
			return 0, errStale
		}
	}
	released, err := c.edit(ctx, plan.Edits[:min(len(plan.Edits), editsPerTurn)], m)
	if err != nil || len(plan.Edits) > editsPerTurn {
		// The deletion costs must be in place before a set shrinks, and a new status can shrink one.
		plan.Status.Window, plan.Status.Reordering = s.Status.Window, s.Status.Reordering
		if err == nil {
			c.workloads.Add(cache.KeyOf(w))
		}
		return released, err
	}
	if unreachable != nil {
		return released, fmt.Errorf("removing no pod while the webhook does not answer: %w", unreachable)
	}
	if plan.RestoreStable {
		if restored, err := c.restoreStable(ctx, s, plan); !restored {
			return released, err
		}
	}
	return released, errors.Join(c.remove(ctx, w, plan, m), c.resize(ctx, plan.Resize, m))
}

// needsFreshWorkload reports whether the plan would do harm if the cached workload were behind the pods. Releasing
// the pods of an approved revision never does, and that is the path that must be quick.
func needsFreshWorkload(s rollout.Snapshot, plan *rollout.Plan) bool {
	return len(plan.Delete)+len(plan.Evict)+len(plan.Resize) > 0 || slices.ContainsFunc(plan.Edits, func(e *rollout.Edit) bool {
		revision := e.Pod.Annotations[state.RevisionKey]
		if revision == s.Status.Revision {
			return e.Release && s.Status.Staged()
		}
		return e.Release && !s.Record.Approves(revision)
	})
}

func (c *controller) edit(ctx context.Context, edits []*rollout.Edit, m *memory) (released int, err error) {
	written := make([]*corev1.Pod, len(edits))
	var group errgroup.Group
	group.SetLimit(editsInFlight)
	for i, edit := range edits {
		group.Go(func() (err error) {
			written[i], err = c.patchPod(ctx, edit)
			return ignoreNotFound(err)
		})
	}
	err = group.Wait()
	for i, pod := range written {
		if pod == nil {
			continue
		}
		if m.pods = note(m.pods, pod); edits[i].Release {
			released++
			c.metrics.GateWait.Observe(time.Since(pod.CreationTimestamp.Time).Seconds())
		}
	}
	return released, err
}

// remove deletes and evicts pods. A refused eviction goes into the status, and ends the evictions for this turn.
func (c *controller) remove(ctx context.Context, w workload.Workload, plan *rollout.Plan, m *memory) error {
	gone := func(pod *corev1.Pod, reason string) {
		pod = pod.DeepCopy()
		pod.DeletionTimestamp = new(metav1.Now())
		m.pods = note(m.pods, pod)
		c.events.Eventf(w.Object(), corev1.EventTypeNormal, "Pod"+reason, "%s pod %s, for its replacement", reason, pod.Name)
	}
	for _, pod := range plan.Delete {
		if err := c.deletePod(ctx, pod); ignoreNotFound(err) != nil {
			return err
		}
		gone(pod, "Deleted")
	}
	for _, pod := range plan.Evict {
		err := c.evictPod(ctx, pod)
		if apierrors.IsTooManyRequests(err) || apierrors.IsInternalError(err) || apierrors.IsForbidden(err) {
			plan.Status.Block(state.ReasonEvictionRefused, fmt.Sprintf("pod %s cannot be evicted: %s", pod.Name, refusal(err)))
			c.workloads.AddAfter(cache.KeyOf(w), evictionRetry)
			return nil
		}
		if ignoreNotFound(err) != nil {
			return err
		}
		gone(pod, "Evicted")
	}
	return nil
}

// refusal gives the API server's most exact words, which name the PodDisruptionBudget.
func refusal(err error) string {
	if cause, ok := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause); ok {
		return cause.Message
	}
	return err.Error()
}

func (c *controller) resize(ctx context.Context, resizes []rollout.Resize, m *memory) error {
	for _, resize := range resizes {
		set, err := c.patchSet(ctx, resize)
		if err != nil {
			return ignoreNotFound(err)
		}
		m.sets = note(m.sets, set)
	}
	return nil
}
