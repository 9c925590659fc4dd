package controller

import (
	"cmp"
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	appsinformers "k8s.io/client-go/informers/apps/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	toolscache "k8s.io/client-go/tools/cache"

	"nuwa.io/nuwa/internal/cache"
	"nuwa.io/nuwa/internal/controller/loop"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/rollout"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

const (
	// ownerIndex finds objects by their controller's UID. Pods are never counted by label.
	ownerIndex = "owner"
	// nodeDelay gathers a burst of node changes into one pass over the workloads.
	nodeDelay = 100 * time.Millisecond
	// After a pass the next waits in proportion, or nodes that keep changing would cost workloads times changes.
	nodeRestPerWorkload, longestNodeRest = 10 * time.Millisecond, 10 * time.Second
	// orphanDelay lets the caches catch up with a gated pod's owner before the pod counts as having none.
	orphanDelay = 2 * time.Second
)

func byOwner() toolscache.Indexers {
	return toolscache.Indexers{ownerIndex: func(object any) ([]string, error) {
		if meta, ok := object.(metav1.Object); ok {
			if owner := metav1.GetControllerOfNoCopy(meta); owner != nil {
				return []string{string(owner.UID)}, nil
			}
		}
		return nil, nil
	}}
}

// consistent makes an informer's first list come from storage, and not from an API server's cache that may lack the
// last leader's patches.
func consistent(selector string) func(*metav1.ListOptions) {
	return func(o *metav1.ListOptions) {
		if o.LabelSelector = selector; o.ResourceVersion == "0" {
			o.ResourceVersion = ""
		}
	}
}

// watch starts the term's informers, and turns events into keys.
func (c *controller) watch(ctx context.Context) error {
	c.pods = coreinformers.NewFilteredPodInformer(c.client, metav1.NamespaceAll, 0, byOwner(), consistent(state.ManagedLabel))
	c.sets = appsinformers.NewFilteredReplicaSetInformer(c.client, metav1.NamespaceAll, 0, byOwner(), consistent(""))
	errs := []error{
		c.pods.SetTransform(cache.Slim), c.sets.SetTransform(cache.Slim),
		loop.Follow(ctx, c.pods, c.podChanged),
		loop.Follow(ctx, c.sets, c.setChanged),
		loop.Follow(ctx, c.cache.NamespaceInformer, func(before, after *corev1.Namespace) {
			if cache.Relabelled(before, after) {
				c.addAll(after.Name, func(workload.Workload) bool { return true })
			}
		}),
	}
	for _, informer := range c.cache.WorkloadInformers {
		errs = append(errs, loop.Follow(ctx, informer, c.workloadChanged))
	}
	nodeChanges := make(chan struct{}, 1)
	context.AfterFunc(ctx, c.cache.OnNodesChanged(func() {
		select {
		case nodeChanges <- struct{}{}:
		default:
		}
	}))
	go c.followNodes(ctx, nodeChanges)
	go c.pods.RunWithContext(ctx)
	go c.sets.RunWithContext(ctx)
	return errors.Join(errs...)
}

// followNodes has the workloads plan again after nodes have changed, until ctx ends.
func (c *controller) followNodes(ctx context.Context, changes <-chan struct{}) {
	pause := func(d time.Duration) {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-changes:
		}
		pause(nodeDelay)
		queued := c.addAll(metav1.NamespaceAll, dependsOnNodes)
		pause(min(time.Duration(queued)*nodeRestPerWorkload, longestNodeRest))
	}
}

func dependsOnNodes(w workload.Workload) bool {
	return w.Template().Labels[state.ManagedLabel] == state.Gated &&
		(w.Kind() == policy.DaemonSet || w.Template().Annotations[state.AffinityKey] != "" || w.GetAnnotations()[policy.StorageKey] != "")
}

func (c *controller) addAll(namespace string, test func(workload.Workload) bool) (queued int) {
	for _, w := range c.cache.Workloads(namespace) {
		if test(w) {
			c.workloads.Add(cache.KeyOf(w))
			queued++
		}
	}
	return queued
}

func (c *controller) workloadChanged(before, after runtime.Object) {
	was, existed := workload.Of(before)
	w, exists := workload.Of(after)
	if existed && exists {
		c.announce(was, w)
	}
	if !exists {
		w = was
	}
	if w != nil {
		c.workloads.Add(cache.KeyOf(w))
	}
}

func (c *controller) setChanged(before, after *appsv1.ReplicaSet) {
	set := cmp.Or(after, before)
	if owner := metav1.GetControllerOfNoCopy(set); owner != nil && owner.Kind == string(policy.Deployment) {
		c.workloads.Add(cache.Key{Kind: policy.Deployment, Namespace: set.Namespace, Name: owner.Name})
		return
	}
	for _, pod := range cache.Indexed[corev1.Pod](c.pods, ownerIndex, string(set.UID)) {
		c.podChanged(nil, pod)
	}
}

func (c *controller) podChanged(before, after *corev1.Pod) {
	pod := cmp.Or(after, before)
	if key, owned := c.ownerOf(pod); owned {
		c.workloads.Add(key)
	} else if after != nil && rollout.Gated(pod) {
		c.orphans.AddAfter(toolscache.MetaObjectToName(pod), orphanDelay)
	}
}

// ownerOf finds a pod's workload, as far as the caches show.
func (c *controller) ownerOf(pod *corev1.Pod) (cache.Key, bool) {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner != nil && owner.Kind == "ReplicaSet" {
		set := cache.Get[appsv1.ReplicaSet](c.sets, pod.Namespace, owner.Name)
		if set == nil {
			return cache.Key{}, false
		}
		owner = metav1.GetControllerOfNoCopy(set)
	}
	if owner == nil || owner.APIVersion != appsv1.SchemeGroupVersion.String() {
		return cache.Key{}, false
	}
	return cache.Key{Kind: policy.Kind(owner.Kind), Namespace: pod.Namespace, Name: owner.Name}, true
}

// releaseOrphan lifts the gate of a pod that belongs to no workload, since nothing else would.
func (c *controller) releaseOrphan(ctx context.Context, name toolscache.ObjectName) error {
	pod := cache.Get[corev1.Pod](c.pods, name.Namespace, name.Name)
	if pod == nil || !rollout.Gated(pod) || pod.DeletionTimestamp != nil {
		return nil
	}
	if key, owned := c.ownerOf(pod); owned {
		c.workloads.Add(key)
		return nil
	}
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == "ReplicaSet" {
		set, err := c.client.AppsV1().ReplicaSets(pod.Namespace).Get(ctx, owner.Name, metav1.GetOptions{})
		if err != nil {
			return ignoreNotFound(err) // the pod is about to be collected
		}
		if above := metav1.GetControllerOfNoCopy(set); above != nil && above.Kind == string(policy.Deployment) {
			return nil // its workload is queued when the cache shows the set
		}
	}
	_, err := c.patchPod(ctx, &rollout.Edit{Pod: pod, Release: true})
	return ignoreNotFound(err)
}
