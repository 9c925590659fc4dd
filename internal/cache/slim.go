package cache

import (
	"log/slog"
	"slices"
	"strings"
	"unique"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "nuwa.io/nuwa/pkg/apis/v1"
	"nuwa.io/nuwa/pkg/rollout"
	"nuwa.io/nuwa/pkg/state"
)

// Slim is the informers' transform. It drops what Nuwa never reads, which is most of each object.
func Slim(object any) (any, error) {
	if meta, ok := object.(metav1.Object); ok {
		slimMeta(meta)
	}
	switch o := object.(type) {
	case *corev1.Pod:
		SlimPod(o)
	case *appsv1.ReplicaSet:
		SlimReplicaSet(o)
	case *corev1.Node:
		o.Annotations = nil
		o.Spec = corev1.NodeSpec{Unschedulable: o.Spec.Unschedulable, Taints: o.Spec.Taints}
		status := corev1.NodeStatus{Capacity: o.Status.Capacity, Allocatable: o.Status.Allocatable}
		for _, c := range o.Status.Conditions {
			if c.Type == corev1.NodeReady {
				status.Conditions = []corev1.NodeCondition{{Type: c.Type, Status: c.Status}}
			}
		}
		o.Status = status
	case *corev1.PersistentVolume:
		o.Spec.PersistentVolumeSource = slimVolumeSource(o.Spec.PersistentVolumeSource)
	case *storagev1.CSIStorageCapacity:
		o.ObjectMeta = metav1.ObjectMeta{Namespace: o.Namespace, Name: o.Name, ResourceVersion: o.ResourceVersion}
	}
	return object, nil
}

func slimMeta(meta metav1.Object) {
	meta.SetManagedFields(nil)
	delete(meta.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
}

// SlimPod keeps what the planner reads of a pod.
func SlimPod(pod *corev1.Pod) {
	pod.ManagedFields, pod.GenerateName, pod.Finalizers = nil, "", nil
	pod.Labels = keep(pod.Labels, func(key string) bool { return strings.HasPrefix(key, "nuwa.io/") })
	pod.Annotations = keep(pod.Annotations, func(key string) bool {
		return key == state.RevisionKey || key == state.AffinityKey || key == state.ReservedKey || key == corev1.PodDeletionCost
	})
	spec := corev1.PodSpec{NodeName: pod.Spec.NodeName, NodeSelector: pod.Spec.NodeSelector, SchedulingGates: pod.Spec.SchedulingGates}
	if spec.NodeName == "" && rollout.TargetNode(pod) != "" {
		spec.Affinity = pod.Spec.Affinity
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil {
			spec.Volumes = append(spec.Volumes, volume)
		}
	}
	if spec.NodeName == "" && len(spec.Volumes) > 0 { // its node may have to be chosen
		spec.Affinity, spec.Tolerations = pod.Spec.Affinity, pod.Spec.Tolerations
	}
	status := corev1.PodStatus{Phase: pod.Status.Phase, NominatedNodeName: pod.Status.NominatedNodeName}
	ready := false
	for _, c := range pod.Status.Conditions {
		ready = ready || (c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue)
		if c.Type == corev1.PodReady || (c.Type == corev1.PodScheduled && c.Status != corev1.ConditionTrue) {
			status.Conditions = append(status.Conditions, c)
		}
	}
	if !ready {
		status.InitContainerStatuses, status.ContainerStatuses = pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses
	}
	status.Conditions = slices.Clip(status.Conditions)
	pod.Spec, pod.Status = spec, status
}

// SlimReplicaSet keeps the sizes of a ReplicaSet, and what tells its revision.
func SlimReplicaSet(set *appsv1.ReplicaSet) {
	set.ManagedFields = nil
	set.Labels = keep(set.Labels, func(key string) bool {
		return key == appsv1.DefaultDeploymentUniqueLabelKey || key == state.ResizedLabel
	})
	set.Annotations = keep(set.Annotations, func(key string) bool { return strings.HasPrefix(key, "deployment.kubernetes.io/") })
	stamp := keep(set.Spec.Template.Annotations, func(key string) bool { return key == state.RevisionKey })
	set.Spec.Selector, set.Spec.Template = nil, corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Annotations: stamp}}
}

// keep copies the wanted entries. Their text repeats from pod to pod, so it is interned.
func keep(m map[string]string, wanted func(key string) bool) map[string]string {
	var kept map[string]string
	for key, value := range m {
		if wanted(key) {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[unique.Make(key).Value()] = unique.Make(value).Value()
		}
	}
	return kept
}

// typeInjector is the Injector informer's transform. One that does not decode is left with no selector, and so
// applies to nothing.
func typeInjector(object any) (any, error) {
	raw, ok := object.(*unstructured.Unstructured)
	if !ok {
		return object, nil
	}
	injector := &v1.Injector{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, injector); err != nil {
		slog.Warn("ignoring an Injector that cannot be read", "namespace", raw.GetNamespace(), "name", raw.GetName(), "error", err)
		injector = &v1.Injector{ObjectMeta: metav1.ObjectMeta{
			Namespace: raw.GetNamespace(), Name: raw.GetName(), UID: raw.GetUID(), ResourceVersion: raw.GetResourceVersion(),
		}}
	}
	slimMeta(injector)
	return injector, nil
}
