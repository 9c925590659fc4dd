package cache

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"nuwa.io/nuwa/pkg/workload"
)

// Ahead reports whether our own write to an object is one that the cache has yet to show.
func Ahead(written, cached metav1.Object) bool {
	order, err := resourceversion.CompareResourceVersion(written.GetResourceVersion(), cached.GetResourceVersion())
	return err == nil && order > 0
}

// Unedited reports whether two versions of a workload differ in nothing that Nuwa plans by, the native status aside.
func Unedited(a, b workload.Workload) bool {
	return a.GetUID() == b.GetUID() && a.GetGeneration() == b.GetGeneration() &&
		workload.Bypassed(a) == workload.Bypassed(b) && maps.Equal(a.GetAnnotations(), b.GetAnnotations())
}

// Relabelled reports whether a namespace is new or has new labels, and so may have come into scope.
func Relabelled(before, after *corev1.Namespace) bool {
	return after != nil && (before == nil || !maps.Equal(before.Labels, after.Labels))
}
