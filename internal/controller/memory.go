package controller

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"nuwa.io/nuwa/internal/cache"
	"nuwa.io/nuwa/pkg/workload"
)

// memory holds, for one workload, our own writes that the caches have yet to show. Without it a burst would give
// one seat out twice. Only the worker that has the workload's key touches it.
type memory struct {
	workload  workload.Workload
	pods      map[types.UID]*corev1.Pod
	sets      map[types.UID]*appsv1.ReplicaSet
	bare      *bareWatch
	room      roomProbe
	restUntil time.Time
}

func (c *controller) remember(key cache.Key) *memory {
	if m, ok := c.memories.Load(key); ok {
		if m, ok := m.(*memory); ok {
			return m
		}
	}
	return &memory{}
}

// release keeps the memory only while it holds something, so that a workload at rest costs nothing here.
func (c *controller) release(key cache.Key, m *memory) {
	if m.workload == nil && len(m.pods)+len(m.sets) == 0 && m.bare == nil && m.room.found == nil && m.restUntil.IsZero() {
		c.memories.Delete(key)
	} else {
		c.memories.Store(key, m)
	}
}

func (c *controller) forget(key cache.Key) {
	c.remember(key).stopBare()
	c.memories.Delete(key)
	c.metrics.Workloads.Forget(key)
	c.checks.Forget(key)
}

// latest gives the cached workload, or our own later write to it.
func (m *memory) latest(cached workload.Workload) workload.Workload {
	if m.workload != nil && m.workload.GetUID() == cached.GetUID() && ahead(m.workload, cached) {
		return m.workload
	}
	m.workload = nil
	return cached
}

// overlay replaces cached objects by our own later writes, and gives the writes that are still ahead.
func overlay[T metav1.Object](cached []T, written map[types.UID]T) map[types.UID]T {
	var still map[types.UID]T
	for i, object := range cached {
		if own, ok := written[object.GetUID()]; ok && ahead(own, object) {
			cached[i], still = own, note(still, own)
		}
	}
	return still
}

func note[T metav1.Object](written map[types.UID]T, object T) map[types.UID]T {
	if written == nil {
		written = map[types.UID]T{}
	}
	written[object.GetUID()] = object
	return written
}

func ahead(written, cached metav1.Object) bool {
	if written.GetDeletionTimestamp() != nil { // a deletion gives no resourceVersion back
		return cached.GetDeletionTimestamp() == nil
	}
	return cache.Ahead(written, cached)
}
