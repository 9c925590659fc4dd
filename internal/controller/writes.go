package controller

import (
	"context"
	"encoding/json"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"nuwa.io/nuwa/internal/cache"
	"nuwa.io/nuwa/pkg/rollout"
	"nuwa.io/nuwa/pkg/state"
)

var asNuwa = metav1.PatchOptions{FieldManager: state.FieldManager}

type podPatch struct {
	// The UID makes the patch fail on another pod of the same name.
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		NodeSelector    map[string]string `json:"nodeSelector,omitempty"`
		Affinity        *corev1.Affinity  `json:"affinity,omitempty"`
		SchedulingGates []gateRemoval     `json:"schedulingGates,omitempty"`
	} `json:"spec,omitzero"`
}

// gateRemoval lifts one gate by name, and leaves those of other controllers.
type gateRemoval struct {
	Name      string `json:"name"`
	Directive string `json:"$patch"`
}

// patchPod makes the one write that a placed pod costs.
func (c *controller) patchPod(ctx context.Context, edit *rollout.Edit) (*corev1.Pod, error) {
	patch := podPatch{Metadata: metav1.ObjectMeta{UID: edit.Pod.UID, Labels: edit.Labels}}
	if edit.Cost != nil {
		patch.Metadata.Annotations = map[string]string{corev1.PodDeletionCost: strconv.Itoa(*edit.Cost)}
	}
	if edit.Release {
		patch.Spec.NodeSelector = edit.NodeSelector
		patch.Spec.SchedulingGates = []gateRemoval{{Name: state.Gate, Directive: "delete"}}
	}
	if edit.Reserved != "" {
		metav1.SetMetaDataAnnotation(&patch.Metadata, state.ReservedKey, edit.Reserved)
		patch.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: edit.NodeTerms},
		}}
	}
	body, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	pod, err := c.client.CoreV1().Pods(edit.Pod.Namespace).Patch(ctx, edit.Pod.Name, types.StrategicMergePatchType, body, asNuwa)
	if err != nil {
		return nil, err
	}
	cache.SlimPod(pod)
	return pod, nil
}

// deletePod deletes a pod only as the plan saw it: one that has since turned Ready must go through an eviction.
func (c *controller) deletePod(ctx context.Context, pod *corev1.Pod) error {
	return c.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion},
	})
}

// evictPod asks once. The client would otherwise honour a refusal's Retry-After, and hold the worker for minutes.
func (c *controller) evictPod(ctx context.Context, pod *corev1.Pod) error {
	eviction := &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &pod.UID}},
	}
	return c.client.PolicyV1().RESTClient().Post().AbsPath("/api/v1").Namespace(pod.Namespace).Resource("pods").Name(pod.Name).
		SubResource("eviction").MaxRetries(0).Body(eviction).Do(ctx).Error()
}

func (c *controller) patchSet(ctx context.Context, resize rollout.Resize) (*appsv1.ReplicaSet, error) {
	var patch struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     struct {
			Replicas        int32 `json:"replicas"`
			MinReadySeconds int32 `json:"minReadySeconds"`
		} `json:"spec"`
	}
	patch.Metadata = metav1.ObjectMeta{ResourceVersion: resize.Set.ResourceVersion, Annotations: resize.Annotations}
	if resize.Annotations != nil {
		patch.Metadata.Labels = map[string]string{state.ResizedLabel: "true"}
	}
	patch.Spec.Replicas, patch.Spec.MinReadySeconds = resize.Replicas, resize.MinReadySeconds
	body, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	set, err := c.client.AppsV1().ReplicaSets(resize.Set.Namespace).Patch(ctx, resize.Set.Name, types.MergePatchType, body, asNuwa)
	if err != nil {
		return nil, err
	}
	cache.SlimReplicaSet(set)
	return set, nil
}
