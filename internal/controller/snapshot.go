package controller

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"nuwa.io/nuwa/internal/cache"
	"nuwa.io/nuwa/pkg/rollout"
	"nuwa.io/nuwa/pkg/workload"
)

// snapshot adds the surroundings to a workload and its records. It is false until they are all in view.
func (c *controller) snapshot(ctx context.Context, s rollout.Snapshot, m *memory) (rollout.Snapshot, bool, error) {
	if ready, err := c.watchBare(ctx, s, m); !ready {
		return s, false, err
	}
	if !c.services.Observe(&s) {
		return s, false, nil
	}
	s.Verdict = c.checks.Verdict(s)
	s.ReplicaSets, s.Pods = c.owned(s.Workload, m)
	s.Index = c.cache.NodeIndex()
	s.Nodes, s.Keys, s.Now = s.Index.Nodes(), c.Keys, time.Now().UTC().Truncate(time.Millisecond)
	if s.Policy.Placement != nil {
		s.Volumes = map[string]*corev1.PersistentVolume{}
		for _, pod := range s.Pods {
			for _, volume := range pod.Spec.Volumes {
				if claim := volume.PersistentVolumeClaim; claim != nil {
					s.Volumes[claim.ClaimName] = c.cache.Volume(pod.Namespace, claim.ClaimName)
				}
			}
		}
	}
	var err error
	s.Room, err = c.probeRoom(ctx, s, m)
	return s, err == nil, err
}

// owned lists a workload's ReplicaSets and pods, with our own recent writes.
func (c *controller) owned(w workload.Workload, m *memory) ([]*appsv1.ReplicaSet, []*corev1.Pod) {
	sets := cache.Indexed[appsv1.ReplicaSet](c.sets, ownerIndex, string(w.GetUID()))
	owners := []types.UID{w.GetUID()}
	for _, set := range sets {
		owners = append(owners, set.UID)
	}
	var pods []*corev1.Pod
	for _, owner := range owners {
		pods = append(pods, cache.Indexed[corev1.Pod](c.pods, ownerIndex, string(owner))...)
		if m.bare != nil {
			pods = append(pods, cache.Indexed[corev1.Pod](m.bare.informer, ownerIndex, string(owner))...)
		}
	}
	m.sets, m.pods = overlay(sets, m.sets), overlay(pods, m.pods)
	return sets, pods
}
