package mutate

import (
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/rollout"
	"nuwa.io/nuwa/pkg/service"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// Shrink judges the Deployment controller's shrinking of a ReplicaSet, given the cached Deployment. It refuses in the
// two cases where the native controller would act before Nuwa's can, and do harm. The native controller tries again,
// and Nuwa's ends either case with its next write.
func Shrink(set *appsv1.ReplicaSet, owner workload.Workload) error {
	status, record, err := state.Load(owner.GetAnnotations())
	if err != nil || workload.Bypassed(owner) {
		return nil //nolint:nilerr // without readable records there is nothing to guard
	}
	revision := set.Spec.Template.Annotations[state.RevisionKey]

	// The newest ReplicaSet has a copy of the Deployment's annotations, which may be ahead of the cache.
	if copied, err := state.ReadStatus(set.Annotations); err == nil && copied.Reordering && revision == status.Revision {
		status.Reordering = status.Reordering || set.Annotations[policy.CoordinatesKey] != owner.GetAnnotations()[policy.CoordinatesKey]
	}
	if status.Reordering {
		return errors.New("the shares have changed, and Nuwa has yet to mark which pods go")
	}

	// A window with no surge lets the native controller take one pod, which on a scale to 1 is the only one.
	// A broken one may go, since it may stand in the way of a pod that serves.
	broken := set.Status.Replicas > 0 && set.Status.ReadyReplicas == 0
	last := ptr.Deref(set.Spec.Replicas, 1) == 0 && set.Annotations[workload.DesiredReplicasKey] == "1" && !broken
	stable := revision == status.StableRevision || (revision == "" && record.Stable.Label == "")
	if last && stable && status.Window != nil && status.Staged() && status.Stage != policy.Release && record.Own != nil && rollout.Surges(*record.Own) {
		return errors.New("a held Deployment with one replica keeps its stable pod")
	}
	return nil
}

// Misreads refuses the Deployment controller's removal of Ready pods that it takes for broken because of the hold.
func Misreads(before, after *appsv1.ReplicaSet, owner workload.Workload) error {
	if !workload.Bypassed(owner) && rollout.Overdraws(before, after, owner) {
		return errors.New("these pods are Ready, and Nuwa has yet to remove the unready ones of another ReplicaSet")
	}
	return nil
}

// Empties refuses the Deployment controller's emptying of the ReplicaSet to which an active Service is pinned. That
// controller acts on a revert or an opt-out before Nuwa's has moved the Service, and tries again at Nuwa's next write.
func Empties(set *appsv1.ReplicaSet, services []*corev1.Service) error {
	hash := set.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	if hash == "" || ptr.Deref(set.Spec.Replicas, 1) > 0 || set.Annotations[workload.DesiredReplicasKey] == "0" {
		return nil
	}
	for _, s := range services {
		if !service.RoleOf(s).Preview && service.Selected(s) == hash && !workload.Bypassed(s) && s.DeletionTimestamp == nil {
			return fmt.Errorf("the Service %s still selects only these pods, and Nuwa has yet to move it", s.Name)
		}
	}
	return nil
}
