package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	strictjson "sigs.k8s.io/json"

	"nuwa.io/nuwa/internal/manifest"
	v1 "nuwa.io/nuwa/pkg/apis/v1"
	"nuwa.io/nuwa/pkg/convert"
	"nuwa.io/nuwa/pkg/inject"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/workload"
)

// previewInput is the objects of a preview that concern Nuwa.
type previewInput struct {
	// namespace is that of the objects that name none. If pinned, by --namespace, none may name another.
	namespace string
	pinned    bool

	workloads []candidate
	injectors map[string][]*v1.Injector // by namespace
	nodes     []*corev1.Node
	storage   storageInput
	origins   map[string]string
}

// candidate is a workload as it was written.
type candidate struct {
	manifest.Object
	written   workload.Workload
	namespace string
}

func (c candidate) matching(injectors []*v1.Injector) inject.Set {
	return inject.Match(injectors, inject.Target{Namespace: c.namespace, Name: c.Name, Kind: c.Kind}, c.written.Template().Labels)
}

// idleInjectors names the Injectors of the input that select none of its workloads.
func (in *previewInput) idleInjectors() (idle []string) {
	for namespace, injectors := range in.injectors {
		var used []string
		for _, c := range in.workloads {
			if c.namespace == namespace {
				used = append(used, c.matching(injectors).Names()...)
			}
		}
		for _, injector := range injectors {
			if !slices.Contains(used, injector.Name) {
				idle = append(idle, fmt.Sprintf("injector/%s in %s", injector.Name, namespace))
			}
		}
	}
	slices.Sort(idle)
	return idle
}

// known is a type that a preview reads.
type known struct {
	kind, apiVersion string
	// near lists the groups in which this kind can only be a mistake. In any other it is someone else's type.
	near []string
	add  func(*previewInput, manifest.Object) ([]string, error)
}

func knownTypes() []known {
	types := []known{
		{"Injector", v1.GroupVersion.String(), []string{"", v1.GroupVersion.Group, "nuwa.io"}, (*previewInput).addInjector},
		{"Node", "v1", []string{""}, (*previewInput).addNode},
	}
	for _, kind := range kinds {
		types = append(types, known{string(kind), appsv1.SchemeGroupVersion.String(), []string{"", "apps", "extensions"}, (*previewInput).addWorkload})
	}
	return types
}

// otherKinds holds the remaining kinds of the groups that are known in full, so that a misspelt one is not passed over.
var otherKinds = map[string][]string{appsv1.GroupName: {"ReplicaSet", "ControllerRevision"}, v1.GroupVersion.Group: {"StatefulSet"}}

// add takes in an object, and gives the warnings about it.
func (in *previewInput) add(o manifest.Object) ([]string, error) {
	if convert.Convertible(o.APIVersion, o.Kind) {
		return []string{"is left out; turn it into a native workload with kubectl nuwa convert"}, nil
	}
	group, _, grouped := strings.Cut(strings.ToLower(strings.TrimSpace(o.APIVersion)), "/")
	if !grouped {
		group = ""
	}
	for _, t := range knownTypes() {
		if !strings.EqualFold(strings.TrimSpace(o.Kind), t.kind) || !slices.Contains(t.near, group) {
			continue
		}
		if o.Kind != t.kind || o.APIVersion != t.apiVersion {
			return nil, fmt.Errorf("the API server knows no %q in %q; write apiVersion: %s and kind: %s", o.Kind, o.APIVersion, t.apiVersion, t.kind)
		}
		if in.pinned && o.Namespace != "" && o.Namespace != in.namespace {
			return nil, fmt.Errorf("is in namespace %s, but --namespace says %s", o.Namespace, in.namespace)
		}
		if err := checkName(o); err != nil {
			return nil, err
		}
		warnings, err := t.add(in, o)
		return slices.Concat(o.Warnings, in.repeated(o), warnings), err
	}
	if others, closed := otherKinds[group]; closed && !slices.Contains(others, o.Kind) {
		return nil, fmt.Errorf("%s has no kind %q; check its spelling", o.APIVersion, o.Kind)
	}
	return slices.Concat(o.Warnings, misdirected(o), in.addStorage(o)), nil
}

func checkName(o manifest.Object) error {
	var meta metav1.PartialObjectMetadata
	if _, err := decode(o, &meta); err != nil {
		return err
	}
	switch {
	case o.Name == "" && meta.GenerateName == "":
		return errors.New("metadata.name: is missing")
	case o.Name != "" && len(validation.IsDNS1123Subdomain(o.Name)) > 0:
		return errors.New("metadata.name: must be lower-case letters, digits, '-' and '.', with a letter or digit at each end")
	}
	return nil
}

// misdirected warns of Nuwa's annotations on a kind that does not take them.
func misdirected(o manifest.Object) []string {
	var meta metav1.PartialObjectMetadata
	if strictjson.UnmarshalCaseSensitivePreserveInts(o.JSON, &meta) != nil {
		return nil
	}
	for _, key := range []string{policy.CoordinatesKey, policy.SpreadKey, policy.StrategyKey, policy.StagesKey} {
		if _, set := meta.Annotations[key]; set {
			return []string{key + " has no effect here: it is for a Deployment, StatefulSet or DaemonSet of apps/v1"}
		}
	}
	return nil
}

func (in *previewInput) namespaceOf(o manifest.Object) string {
	return cmp.Or(o.Namespace, in.namespace, metav1.NamespaceDefault)
}

func (in *previewInput) repeated(o manifest.Object) []string {
	key := strings.Join([]string{o.Kind, in.namespaceOf(o), o.Name}, "/")
	first, seen := in.origins[key]
	if seen && o.Name != "" {
		return []string{"replaces the one in " + first}
	}
	if in.origins == nil {
		in.origins = map[string]string{}
	}
	in.origins[key] = o.Origin()
	return nil
}

// decode gives the fields that the type lacks.
func decode(o manifest.Object, into any) (unknown []error, err error) {
	if unknown, err = strictjson.UnmarshalStrict(o.JSON, into, strictjson.DisallowUnknownFields); err != nil {
		return nil, fmt.Errorf("not a valid %s: %w", o.Kind, err)
	}
	return unknown, nil
}

func (in *previewInput) addWorkload(o manifest.Object) (warnings []string, err error) {
	c := candidate{Object: o, namespace: in.namespaceOf(o)}
	if c.written, err = workload.New(policy.Kind(o.Kind)); err != nil {
		return nil, err
	}
	unknown, err := decode(o, c.written.Object())
	if err != nil {
		return nil, err
	}
	for _, field := range unknown {
		warnings = append(warnings, field.Error()+", which kubectl refuses unless the cluster knows it")
	}
	if c.written.Selector() == nil {
		warnings = append(warnings, "spec.selector is missing, which the API server refuses")
	}
	if len(c.written.Template().Spec.Containers) == 0 {
		warnings = append(warnings, "spec.template.spec.containers is missing, which the API server refuses")
	}
	if c.written.Replicas() < 0 {
		return warnings, errors.New("spec.replicas: must be 0 or more")
	}
	in.workloads = replace(in.workloads, c, func(c candidate) string { return c.namespace + "/" + c.Kind + "/" + cmp.Or(c.Name, c.Origin()) })
	return warnings, nil
}

func (in *previewInput) addInjector(o manifest.Object) ([]string, error) {
	injector := &v1.Injector{}
	unknown, err := decode(o, injector)
	if err != nil {
		return nil, err
	}
	injector.Namespace = in.namespaceOf(o)
	var faults []string
	for _, field := range unknown {
		faults = append(faults, field.Error())
	}
	if invalid := inject.Validate(injector); len(invalid) > 0 {
		faults = append(faults, invalid.ToAggregate().Error())
	}
	if len(faults) > 0 {
		return nil, errors.New(strings.Join(faults, "; "))
	}
	if in.injectors == nil {
		in.injectors = map[string][]*v1.Injector{}
	}
	in.injectors[injector.Namespace] = replace(in.injectors[injector.Namespace], injector, (*v1.Injector).GetName)
	return nil, nil
}

func (in *previewInput) addNode(o manifest.Object) ([]string, error) {
	node := &corev1.Node{}
	if _, err := decode(o, node); err != nil {
		return nil, err
	}
	// A kubelet sets these, so a node written by hand seldom has them.
	for key, value := range map[string]string{corev1.LabelHostname: node.Name, corev1.LabelOSStable: "linux"} {
		if !metav1.HasLabel(node.ObjectMeta, key) {
			metav1.SetMetaDataLabel(&node.ObjectMeta, key, value)
		}
	}
	in.nodes = replace(in.nodes, node, (*corev1.Node).GetName)
	return nil, nil
}

// replace puts an item in the place of the one with its name, or else at the end.
func replace[T any](items []T, item T, name func(T) string) []T {
	wanted := name(item)
	if i := slices.IndexFunc(items, func(other T) bool { return name(other) == wanted }); i >= 0 {
		items[i] = item
		return items
	}
	return append(items, item)
}
