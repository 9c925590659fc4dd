// Package services is the loop that keeps each workload's Services: Nuwa's own, and the pins of a blue-green rollout.
package services

import (
	"context"
	"errors"
	"reflect"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"

	"nuwa.io/nuwa/internal/cache"
	"nuwa.io/nuwa/internal/controller/loop"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/service"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

const workers = 4

// Keeper keeps the Services for one term of leadership.
type Keeper struct {
	*loop.Loop[cache.Key]
	cache  *cache.Cache
	events record.EventRecorder
	// wake has the workload loop read a changed report.
	wake func(cache.Key)

	mu      sync.Mutex
	reports map[cache.Key]report
}

// New follows the caches until ctx ends. Run does the work.
func New(ctx context.Context, view *cache.Cache, events record.EventRecorder, wake func(cache.Key)) (*Keeper, error) {
	k := &Keeper{cache: view, events: events, wake: wake, reports: map[cache.Key]report{}}
	k.Loop = loop.New("services", workers, k.sync)
	errs := []error{
		loop.Follow(ctx, view.ServiceInformer, func(before, after *corev1.Service) {
			k.serviceChanged(before)
			k.serviceChanged(after)
		}),
		loop.Follow(ctx, view.NamespaceInformer, func(before, after *corev1.Namespace) {
			if cache.Relabelled(before, after) {
				for _, w := range view.Workloads(after.Name) {
					k.Add(cache.KeyOf(w))
				}
			}
		}),
	}
	for _, informer := range view.WorkloadInformers {
		errs = append(errs, loop.Follow(ctx, informer, k.workloadChanged))
	}
	return k, errors.Join(errs...)
}

func (k *Keeper) workloadChanged(before, after runtime.Object) {
	was, existed := workload.Of(before)
	w, exists := workload.Of(after)
	switch {
	case !exists && existed:
		k.Add(cache.KeyOf(was))
	case !exists:
	case !existed || !cache.Unedited(was, w):
		k.Add(cache.KeyOf(w))
	}
}

func (k *Keeper) serviceChanged(s *corev1.Service) {
	if s == nil {
		return
	}
	if name := service.RoleOf(s).Deployment; name != "" {
		k.Add(cache.Key{Kind: policy.Deployment, Namespace: s.Namespace, Name: name})
	}
	for kind := range k.cache.WorkloadInformers {
		if key := (cache.Key{Kind: kind, Namespace: s.Namespace, Name: s.Name}); k.cache.Workload(key) != nil {
			k.Add(key)
		}
	}
}

// pass is the working state of one sync.
type pass struct {
	*Keeper
	key     cache.Key
	w       workload.Workload // nil once it is gone
	traffic *state.Traffic
	report  report
	// earlier holds the last pass's writes, by name.
	earlier map[string]write
}

// write is a Service as one of our writes left it, and for Nuwa's own, the spec that was sent.
type write struct {
	stored *corev1.Service
	sent   *corev1.ServiceSpec
}

func (k *Keeper) sync(ctx context.Context, key cache.Key) error {
	k.mu.Lock()
	last, reported := k.reports[key]
	k.mu.Unlock()

	p := &pass{Keeper: k, key: key, w: k.cache.Workload(key), earlier: last.writes}
	var known bool
	var err error
	if p.traffic, known = service.Traffic(p.w); known && k.cache.InScope(key.Namespace) {
		followers := k.cache.Followers(key.Namespace, key.Name)
		if err = errors.Join(p.keepOwn(ctx), p.pinFollowers(ctx)); err == nil && p.traffic == nil {
			err = p.nudge(ctx, followers)
		}
	}
	if p.w != nil {
		p.report.uid, p.report.generation = p.w.GetUID(), p.w.GetGeneration()
		p.report.asked = p.w.GetAnnotations()[policy.ServiceKey]
	}
	if err != nil {
		p.report.steady(last)
	}
	needed := p.w != nil && (concerned(p.w, p.traffic) || len(p.report.blockers) > 0)

	k.mu.Lock()
	if delete(k.reports, key); needed || len(p.report.writes) > 0 {
		k.reports[key] = p.report
	}
	k.mu.Unlock()
	if (needed || reported) && !reflect.DeepEqual(last.findings, p.report.findings) {
		k.wake(key)
	}
	return err
}

// latest gives a cached Service, or our own later write to it.
func (p *pass) latest(cached *corev1.Service) *corev1.Service {
	own, wrote := p.earlier[cached.Name]
	if !wrote || !cache.Ahead(own.stored, cached) {
		return cached
	}
	p.note(own)
	return own.stored
}

func (p *pass) note(w write) {
	if p.report.writes == nil {
		p.report.writes = map[string]write{}
	}
	p.report.writes[w.stored.Name] = w
}

// refused reports a write that the API server has turned down. It gives the error back, so that the write is tried
// again: a quota or a node port may come free.
func (p *pass) refused(name string, err error) error {
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsInternalError(err) {
		p.block(state.ReasonServiceRefused, "Service %s cannot be written: %.400s", name, err)
	}
	return err
}
