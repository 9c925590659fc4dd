package injectors

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"nuwa.io/nuwa/internal/cache"
	"nuwa.io/nuwa/pkg/inject"
	"nuwa.io/nuwa/pkg/propagate"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// refusalPause is how long a workload whose write was refused is passed over, unless it or its Injectors change.
const refusalPause = time.Minute

// memory saves work on one workload and bridges cache lag. Losing it costs a request that changes nothing.
type memory struct {
	standing *propagate.Standing
	// written is our own last write. Without it the workload would not count as rolling, and one too many would start.
	written workload.Workload
	// restored is the generation that the last request to put back lost content gave.
	restored int64
	retryAt  time.Time
}

// sync takes one namespace one step on.
func (l *Loop) sync(ctx context.Context, namespace string) error {
	_, moved := l.moved.LoadAndDelete(namespace)
	stored, _ := l.memories.LoadAndDelete(namespace)
	if !l.cache.InScope(namespace) {
		return nil
	}
	injectors, now := l.cache.Injectors(namespace), time.Now()
	index := propagate.NewIndex(injectors)
	around := sync.OnceValue(func() inject.Surroundings { return l.cache.Surroundings(namespace) })
	before, _ := stored.(map[cache.Key]*memory)
	memories := make(map[cache.Key]*memory, len(before))
	var standings []*propagate.Standing
	for _, w := range l.cache.Workloads(namespace) {
		m := before[cache.KeyOf(w)]
		if w.GetDeletionTimestamp() != nil || (m == nil && len(injectors) == 0 && !propagate.Marked(w)) {
			continue
		}
		if m == nil || m.standing.Workload.GetUID() != w.GetUID() {
			m = &memory{}
		}
		w = m.latest(w)
		if m.standing == nil || !m.standing.Holds(w, index, moved) || (m.standing.Refusal != "" && !now.Before(m.retryAt)) {
			m.standing = propagate.Assess(w, index, around)
		} else if m.standing.Refusal != "" {
			l.namespaces.AddAfter(namespace, m.retryAt.Sub(now))
		}
		m.standing.Rewritten = m.restored == w.GetGeneration()
		if len(injectors) > 0 || propagate.Marked(w) {
			memories[cache.KeyOf(w)], standings = m, append(standings, m.standing)
		}
	}
	if len(memories) > 0 {
		l.memories.Store(namespace, memories)
	}

	plan := propagate.Decide(index, standings, now)
	var errs []error
	for _, request := range plan.Requests {
		errs = append(errs, l.ask(ctx, request, memories[cache.KeyOf(request.Workload)]))
	}
	return errors.Join(append(errs, l.report(ctx, injectors, plan.Statuses))...)
}

// latest gives the cached workload, or our own later write to it.
func (m *memory) latest(cached workload.Workload) workload.Workload {
	if m.written != nil && cache.Ahead(m.written, cached) {
		return m.written
	}
	m.written = nil
	return cached
}

// ask has the webhook make a change, since only the webhook writes a workload's spec.
func (l *Loop) ask(ctx context.Context, request propagate.Request, m *memory) error {
	w, key := request.Workload, cache.KeyOf(request.Workload)
	written, err := cache.Annotate(ctx, l.cache.Client, w, state.RefreshKey, request.Value)
	switch {
	case apierrors.IsNotFound(err):
		return nil
	case apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err):
		request.Refusal, m.retryAt = "the API server refused the change: "+err.Error(), time.Now().Add(refusalPause)
		l.events.Event(w.Object(), corev1.EventTypeWarning, "InjectionRefused", request.Refusal)
		l.namespaces.Add(key.Namespace) // its turn goes to another
		return nil
	case err != nil:
		return err
	}
	m.written = written
	if _, unanswered := written.GetAnnotations()[state.RefreshKey]; unanswered {
		return fmt.Errorf("the webhook did not answer for %s", key)
	}
	if request.Restores {
		m.restored = written.GetGeneration()
		if inject.Present(written.Template()) {
			l.events.Event(w.Object(), corev1.EventTypeNormal, "InjectionRestored", "put back injected content that was removed while Nuwa was not asked")
		}
	} else if written.GetResourceVersion() == w.GetResourceVersion() {
		return fmt.Errorf("the replica that answered for %s has yet to see what the leader sees", key)
	}
	if len(request.Takes) > 0 && written.Template().Annotations[state.InjectedKey] != w.Template().Annotations[state.InjectedKey] {
		l.announce(request)
	}
	l.namespaces.AddAfter(key.Namespace, delay)
	return nil
}

func (l *Loop) announce(request propagate.Request) {
	w, names := request.Workload, strings.Join(request.Takes, ", ")
	l.events.Event(w.Object(), corev1.EventTypeNormal, "InjectorChanged", "taking the change to Injector "+names)
	slog.Info("taking a change to Injectors", "workload", cache.KeyOf(w).String(), "injectors", names)
	for _, finding := range request.Findings {
		l.events.Eventf(w.Object(), corev1.EventTypeWarning, "InjectorWarning", "Injector %s: %s", finding.Injector, finding.Reason)
		if injector := l.injector(w.GetNamespace(), finding.Injector); injector != nil {
			l.events.Eventf(reference(injector), corev1.EventTypeWarning, "InjectorWarning", "%s: %s", workload.Ref(w), finding.Reason)
		}
	}
}
