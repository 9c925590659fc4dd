// Package promises checks, from outside, what Nuwa promises its users. It follows the pods and workloads of one
// namespace, and judges them by its own arithmetic: it shares no code with the planners.
package promises

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"nuwa.io/nuwa/pkg/workload"
)

// A Mark is a moment in the cluster's history. It is a resourceVersion, which one etcd counts across all resources.
type Mark int64

type event struct {
	at      Mark
	object  metav1.Object
	deleted bool
}

// A Watcher records every change from its start. Separate watches are not ordered, so it judges them only when
// asked, merged into the order in which they were stored.
type Watcher struct {
	namespace string
	feeds     []*feed

	mu      sync.Mutex
	events  []event
	excuses excuses
}

// feed is the watch of one resource.
type feed struct {
	source *cache.ListWatch
	latest map[types.UID]event
}

// Watch follows a namespace, and the nodes that match a label selector, until ctx ends.
func Watch(ctx context.Context, client kubernetes.Interface, namespace, nodeSelector string) (*Watcher, error) {
	w := &Watcher{namespace: namespace, excuses: excuses{pods: map[types.UID]bool{}}}
	core, apps := client.CoreV1().RESTClient(), client.AppsV1().RESTClient()
	var informers []cache.Controller
	follow := func(from cache.Getter, resource, namespace, selector string, example runtime.Object) {
		source := cache.NewFilteredListWatchFromClient(from, resource, namespace, func(o *metav1.ListOptions) { o.LabelSelector = selector })
		f := &feed{source: source, latest: map[types.UID]event{}}
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{ListerWatcher: source, ObjectType: example, Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { w.record(f, object, false) },
			UpdateFunc: func(_, object any) { w.record(f, object, false) },
			DeleteFunc: func(object any) { w.record(f, object, true) },
		}})
		w.feeds, informers = append(w.feeds, f), append(informers, informer)
		go informer.RunWithContext(ctx)
	}
	follow(core, "pods", namespace, "", &corev1.Pod{})
	follow(core, "nodes", "", nodeSelector, &corev1.Node{})
	follow(apps, "deployments", namespace, "", &appsv1.Deployment{})
	follow(apps, "replicasets", namespace, "", &appsv1.ReplicaSet{})
	follow(apps, "statefulsets", namespace, "", &appsv1.StatefulSet{})
	follow(apps, "daemonsets", namespace, "", &appsv1.DaemonSet{})
	for _, informer := range informers {
		err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (bool, error) { return informer.HasSynced(), nil })
		if err != nil {
			return nil, fmt.Errorf("watching namespace %s: %w", namespace, err)
		}
	}
	return w, nil
}

const (
	pollInterval = 10 * time.Millisecond
	relistAfter  = 2 * time.Second
)

func (w *Watcher) record(f *feed, object any, deleted bool) {
	tombstone, missed := object.(cache.DeletedFinalStateUnknown)
	if missed {
		object = tombstone.Obj
	}
	if object, ok := object.(metav1.Object); ok {
		w.mu.Lock()
		defer w.mu.Unlock()
		e := event{at: markOf(object.GetResourceVersion()), object: object, deleted: deleted}
		if missed { // it went while the watch was cut: later than its own version says, and in no order that can be judged
			for _, earlier := range w.events {
				e.at = max(e.at, earlier.at)
			}
			w.excuses.pods[object.GetUID()] = true
		}
		w.events, f.latest[object.GetUID()] = append(w.events, e), e
	}
}

func markOf(resourceVersion string) Mark {
	n, _ := strconv.ParseInt(resourceVersion, 10, 64) // etcd's are always numbers
	return Mark(n)
}

// Sync waits until the watcher has seen all that was stored before the call, and gives that moment.
func (w *Watcher) Sync(ctx context.Context) (Mark, error) {
	var group errgroup.Group
	marks := make([]Mark, len(w.feeds))
	for i, f := range w.feeds {
		group.Go(func() (err error) {
			marks[i], err = w.catchUp(ctx, f)
			for errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
				marks[i], err = w.catchUp(ctx, f) // a watch that was cut may never see a listed object that has since gone
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return 0, fmt.Errorf("catching up with namespace %s: %w", w.namespace, err)
	}
	return slices.Min(marks), nil
}

func (w *Watcher) catchUp(ctx context.Context, f *feed) (Mark, error) {
	list, err := f.source.ListWithContext(ctx, metav1.ListOptions{})
	if err != nil {
		return 0, err
	}
	head, err := meta.ListAccessor(list)
	if err != nil {
		return 0, err
	}
	now, listed := markOf(head.GetResourceVersion()), map[types.UID]Mark{}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		object, err := meta.Accessor(item)
		if err == nil {
			listed[object.GetUID()] = markOf(object.GetResourceVersion())
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return now, wait.PollUntilContextTimeout(ctx, pollInterval, relistAfter, true, func(context.Context) (bool, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		for uid, at := range listed {
			if f.latest[uid].at < at {
				return false, nil
			}
		}
		for uid, e := range f.latest {
			if _, exists := listed[uid]; !exists && !e.deleted && e.at <= now {
				return false, nil
			}
		}
		return true, nil
	})
}

// Excuse says that the caller, not Nuwa, removes these pods.
func (w *Watcher) Excuse(pods ...*corev1.Pod) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range pods {
		w.excuses.pods[p.UID] = true
	}
}

// Down says that Nuwa is down from now until Up, so that new pods may exceed a stage.
func (w *Watcher) Down(ctx context.Context) error { return w.declare(ctx, true) }

// Up ends what Down began.
func (w *Watcher) Up(ctx context.Context) error { return w.declare(ctx, false) }

func (w *Watcher) declare(ctx context.Context, down bool) error {
	now, err := w.Sync(ctx)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if wasDown := len(w.excuses.outages)%2 == 1; down != wasDown {
		w.excuses.outages = append(w.excuses.outages, now)
	}
	return nil
}

// Check judges every event so far by the promises Held and Available, and gives the violations.
func (w *Watcher) Check(ctx context.Context) error {
	l, err := w.replay(ctx, func(*ledger, event) {})
	if err != nil {
		return err
	}
	return errors.Join(l.violations...)
}

func (w *Watcher) replay(ctx context.Context, after func(*ledger, event)) (*ledger, error) {
	now, err := w.Sync(ctx)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	slices.SortStableFunc(w.events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	l := newLedger(w.excuses)
	for _, e := range w.events {
		if e.at <= now {
			l.apply(e)
			after(l, e)
		}
	}
	return l, nil
}

// Now gives a workload, named as in "deployment/shop", as last seen. Sync first to read a write of your own.
func (w *Watcher) Now(ref string) Moment {
	w.mu.Lock()
	defer w.mu.Unlock()
	var m Moment
	for _, f := range w.feeds {
		for _, e := range f.latest {
			if e.deleted {
				continue
			}
			switch object := e.object.(type) {
			case *corev1.Pod:
				if ownerOf(object) == ref {
					m.add(object)
				}
			case *corev1.Node:
				m.Nodes = append(m.Nodes, object)
			case runtime.Object:
				if owner, ok := workload.Of(object); ok && workload.Ref(owner) == ref {
					m.set(owner)
				}
			}
		}
	}
	m.sort()
	return m
}

// History gives a workload as it was at a mark, and after each later change to it or its pods.
func (w *Watcher) History(ctx context.Context, ref string, from Mark) ([]Moment, error) {
	var history []Moment
	_, err := w.replay(ctx, func(l *ledger, e event) {
		if refOf(e.object) == ref {
			if e.at <= from {
				history = history[:0]
			}
			history = append(history, l.moment(ref))
		}
	})
	return history, err
}
