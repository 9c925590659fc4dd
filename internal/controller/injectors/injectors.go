// Package injectors is the loop that takes changes to Injectors to running workloads, a namespace at a time.
package injectors

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"

	"nuwa.io/nuwa/internal/cache"
	"nuwa.io/nuwa/internal/controller/loop"
	v1 "nuwa.io/nuwa/pkg/apis/v1"
	"nuwa.io/nuwa/pkg/propagate"
	"nuwa.io/nuwa/pkg/workload"
)

const (
	workers = 4
	// delay gathers the objects of one kubectl apply into one pass, and lets the other replicas' caches see them.
	delay = 20 * time.Millisecond
	// surroundingsDelay is longer, since a quota's usage changes with every pod.
	surroundingsDelay = time.Second
)

// Loop is one term of leadership.
type Loop struct {
	cache      *cache.Cache
	events     record.EventRecorder
	namespaces *loop.Loop[string]
	// memories has a map[cache.Key]*memory for each namespace in which Injectors have work.
	memories sync.Map
	// moved holds the namespaces whose surroundings have changed since their last pass.
	moved sync.Map
}

// New follows the caches until ctx ends.
func New(ctx context.Context, view *cache.Cache, events record.EventRecorder) (*Loop, error) {
	l := &Loop{cache: view, events: events}
	l.namespaces = loop.New("injectors", workers, l.sync)
	errs := []error{
		loop.Follow(ctx, view.InjectorInformer, func(before, after *v1.Injector) {
			l.namespaces.AddAfter(cmp.Or(after, before).Namespace, delay)
		}),
		loop.Follow(ctx, view.NamespaceInformer, func(before, after *corev1.Namespace) {
			if cache.Relabelled(before, after) {
				l.moved.Store(after.Name, true)
				l.namespaces.AddAfter(after.Name, delay) // it may have come into scope
			}
		}),
		loop.Follow(ctx, view.QuotaInformer, func(before, after *corev1.ResourceQuota) {
			l.surroundingsChanged(cmp.Or(after, before).Namespace)
		}),
		loop.Follow(ctx, view.LimitRangeInformer, func(before, after *corev1.LimitRange) {
			l.surroundingsChanged(cmp.Or(after, before).Namespace)
		}),
		loop.Follow(ctx, view.HPAInformer, func(before, after *autoscalingv2.HorizontalPodAutoscaler) {
			if before == nil || after == nil || !equality.Semantic.DeepEqual(before.Spec, after.Spec) {
				l.surroundingsChanged(cmp.Or(after, before).Namespace)
			}
		}),
	}
	for _, informer := range view.WorkloadInformers {
		errs = append(errs, loop.Follow(ctx, informer, l.workloadChanged))
	}
	return l, errors.Join(errs...)
}

// Run works until ctx ends.
func (l *Loop) Run(ctx context.Context) { l.namespaces.Run(ctx) }

func (l *Loop) surroundingsChanged(namespace string) {
	if len(l.cache.Injectors(namespace)) > 0 {
		l.moved.Store(namespace, true)
		l.namespaces.AddAfter(namespace, surroundingsDelay)
	}
}

// workloadChanged passes over a change to the native status alone, which is by far the most common.
func (l *Loop) workloadChanged(before, after runtime.Object) {
	was, existed := workload.Of(before)
	w, exists := workload.Of(after)
	if existed && exists && cache.Unedited(was, w) {
		return
	}
	if !exists {
		w = was
	}
	injectors := l.cache.Injectors(w.GetNamespace())
	if propagate.Concerns(w, injectors) || (existed && propagate.Concerns(was, injectors)) {
		l.namespaces.AddAfter(w.GetNamespace(), delay)
	}
}
