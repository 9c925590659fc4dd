package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	kjson "k8s.io/apimachinery/pkg/util/json"

	v1 "nuwa.io/nuwa/pkg/apis/v1"
	"nuwa.io/nuwa/pkg/mutate"
	"nuwa.io/nuwa/pkg/placement"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

// live previews against a cluster. A dry run gives the API server's defaults, its merge with the stored object and
// the real webhook's answer. The plugin's own copy of the webhook runs only for what the cluster cannot know.
type live struct {
	*connection
	in    *previewInput
	keys  placement.KeyLists
	nodes []*corev1.Node
	// injectors holds the cluster's, by namespace, once they are read.
	injectors map[string][]*v1.Injector
}

func (p *plugin) newLive(ctx context.Context, in *previewInput, keys placement.KeyLists) (*live, error) {
	c, err := p.connect()
	if err != nil {
		return nil, err
	}
	m := mirror{}
	if err := p.readNodes(ctx, c, m); err != nil {
		return nil, err
	}
	return &live{connection: c, in: in, keys: keys, nodes: m.inventory().nodes, injectors: map[string][]*v1.Injector{}}, nil
}

func (l *live) storedInjectors(ctx context.Context, namespace string) ([]*v1.Injector, error) {
	if injectors, read := l.injectors[namespace]; read {
		return injectors, nil
	}
	raw, err := body(l.AppsV1().RESTClient().Get().AbsPath("apis", v1.GroupVersion.String()).Namespace(namespace).Resource("injectors").Do(ctx))
	var all v1.InjectorList
	if err == nil {
		err = kjson.Unmarshal(raw, &all)
	}
	if err != nil && !apierrors.IsNotFound(err) { // the type is not found before Nuwa is installed
		return nil, err
	}
	l.injectors[namespace] = nil
	for i := range all.Items {
		l.injectors[namespace] = append(l.injectors[namespace], &all.Items[i])
	}
	return l.injectors[namespace], nil
}

func (l *live) predict(ctx context.Context, c candidate) (forecast, error) {
	inCluster, err := l.storedInjectors(ctx, c.namespace)
	if err != nil {
		return forecast{}, err
	}
	env := mutate.Environment{Keys: l.keys, Nodes: slices.Clone(l.nodes), Injectors: slices.Clone(inCluster)}
	for _, node := range l.in.nodes {
		env.Nodes = replace(env.Nodes, node, (*corev1.Node).GetName)
	}
	for _, injector := range l.in.injectors[c.namespace] {
		env.Injectors = replace(env.Injectors, injector, (*v1.Injector).GetName)
	}
	stored, err := l.stored(ctx, c)
	if err != nil {
		return forecast{}, err
	}
	f := forecast{candidate: c, env: env}
	if f.document, f.warnings, err = l.dryRun(ctx, c, stored); err != nil {
		return f, err
	}
	_, _, unanswered := state.Load(f.GetAnnotations())
	unseen := unanswered != nil && policy.OptedIn(f.GetAnnotations()) && !workload.Bypassed(f)
	if reinjected := c.matching(inCluster).Digest() != c.matching(env.Injectors).Digest(); unseen || reinjected {
		// Only the cluster knows its storage and its own policies. What it said of its Injectors no longer holds.
		kept := slices.DeleteFunc(f.warnings, func(w string) bool { return strings.HasPrefix(w, "Injector ") })
		if f, err = c.readmit(f.document, stored, env); err != nil {
			return f, err
		}
		f.warnings = slices.Concat(kept, f.warnings)
	}
	if f.explain(); unseen && f.ignored == "" {
		f.warnings = append(f.warnings, "the webhook did not see the dry run; the plan is for when the namespace exists and Nuwa serves it")
	}
	return f, l.compare(ctx, &f, stored)
}

// readmit runs the webhook's code on a dry run's result, as if the cluster's webhook had not seen it.
func (c candidate) readmit(result, stored document, env mutate.Environment) (forecast, error) {
	unseen, err := c.edited(result, func(w workload.Workload) {
		if record, err := state.ReadRecord(w.GetAnnotations()); err == nil {
			w.SetSettings(record.Restore(w.Settings()))
		}
		delete(w.GetAnnotations(), state.StatusKey)
		delete(w.GetAnnotations(), state.RecordKey)
		delete(w.Template().Annotations, state.RevisionKey)
	})
	if err != nil {
		return forecast{}, err
	}
	f, err := c.admit(mutate.Request{Object: unseen.json, OldObject: stored.json}, env)
	if err != nil || stored.Workload == nil || workload.Bypassed(f) || effectOf(stored, f) == restartsPods {
		return f, err
	}
	refreshed, err := c.refresh(f.document, env)
	if err != nil || effectOf(f, refreshed) == keepsPods {
		return f, err
	}
	refreshed.warnings = append(f.warnings, refreshed.warnings...)
	return refreshed, nil
}

// compare fills in how the forecast differs from what is in the cluster.
func (l *live) compare(ctx context.Context, f *forecast, stored document) (err error) {
	m, before := mirror{}, f.candidate.JSON
	if f.live, f.effect = true, createsPods; stored.Workload != nil {
		f.stored, f.effect = stored.Workload, effectOf(stored, f)
		if stored, err = f.candidate.edited(stored, dropBookkeeping); err != nil {
			return err
		}
		if err := m.read(ctx, l.podFeeds(f.candidate.namespace, selecting(stored))...); err != nil {
			return err
		}
		before = stored.json
	}
	f.around = m.inventory()
	f.around.nodes = f.env.Nodes
	if f.document, err = f.candidate.edited(f.document, dropBookkeeping); err != nil {
		return err
	}
	f.patch, err = jsonpatch.CreatePatch(before, f.json)
	if err != nil {
		return fmt.Errorf("comparing with the stored object: %w", err)
	}
	return nil
}

// dropBookkeeping leaves out what changes with the writer's tool alone.
func dropBookkeeping(w workload.Workload) {
	w.SetManagedFields(nil)
	w.SetGeneration(0)
	delete(w.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
}
