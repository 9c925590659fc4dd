package inject

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"nuwa.io/nuwa/pkg/internal/clip"
	"nuwa.io/nuwa/pkg/state"
)

// defaultContainerKey tells kubectl logs and exec which container to use instead of the first.
const defaultContainerKey = "kubectl.kubernetes.io/default-container"

// Result says what Put did.
type Result struct {
	Applied Set
	Skipped []Skip
	// Warnings are ready for an admission response, and include one for each Skip.
	Warnings []string
}

// Skip is an Injector that was left out whole.
type Skip struct {
	Injector, Reason string
}

func (r *Result) skip(injector string, reason error) {
	r.Skipped = append(r.Skipped, Skip{injector, reason.Error()})
	r.Warnings = append(r.Warnings, clip.Warning("Injector "+injector+" skipped: "+reason.Error()))
}

// Put adds s to a template, in place of anything injected before, and records that in the template. The outcome
// depends only on the user's template, s and target. If no Injector applies, t is left untouched.
func Put(t *corev1.PodTemplateSpec, s Set, target Target) Result {
	return put(t, s, target, false)
}

// PutPod is Put for a pod that is being created. In a pod that runs to completion, preContainers and postContainers
// become native sidecars, which start after the user's init containers and do not keep the pod running. A pod that
// already has injected content keeps it, with whatever other webhooks have made of it.
func PutPod(pod *corev1.Pod, s Set, target Target) Result {
	t := corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}
	if text := t.Annotations[state.InjectedKey]; text != "" {
		if rec, err := readRecord(text); err == nil && rec.present(&t.Spec) {
			return Result{Applied: rec.set}
		}
	}
	completes := t.Spec.RestartPolicy == corev1.RestartPolicyNever || t.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
	result := put(&t, s, target, completes)
	pod.Annotations, pod.Spec = t.Annotations, t.Spec
	return result
}

func put(t *corev1.PodTemplateSpec, s Set, target Target, native bool) Result {
	var result Result
	if s.Len() == 0 {
		return result
	}
	user := *t
	if _, err := Take(&user, Declared{}); err != nil {
		for _, m := range s.members {
			result.skip(m.name, err)
		}
		return result
	}
	d := draft{user: &user, target: target, native: native, template: user}
	for _, m := range s.members {
		p := pass{draft: d, member: m}
		if err := p.run(); err != nil {
			result.skip(m.name, err)
			continue
		}
		d = p.draft
		result.Applied.members = append(result.Applied.members, m)
		result.Warnings = append(result.Warnings, p.warnings...)
	}
	if result.Applied.Len() > 0 {
		*t = d.template
	}
	return result
}

// draft is the user's template with some Injectors applied. A pass works on a copy of it and replaces the slices
// that it changes, or appends to them, so a pass that fails leaves no trace.
type draft struct {
	user   *corev1.PodTemplateSpec
	target Target
	native bool

	template  corev1.PodTemplateSpec
	injectors []recordedInjector
	sidecars  []sidecar
	// inits and pres count the injected containers that stand before the user's.
	inits, pres int
}

// pass applies one Injector to a draft.
type pass struct {
	draft
	*member
	// chosen are the containers that the Injector edits and copies from, as the user wrote them.
	chosen   []*corev1.Container
	warnings []string
}

func (p *pass) warn(format string, args ...any) {
	p.warnings = append(p.warnings, clip.Warning("Injector "+p.name+": "+fmt.Sprintf(format, args...)))
}

func (p *pass) run() error {
	if faults := p.faults(); len(faults) > 0 {
		return fmt.Errorf("it is invalid: %w", faults.ToAggregate())
	}
	if err := p.choose(); err != nil {
		return err
	}
	if err := p.checkNames(); err != nil {
		return err
	}
	p.addContainers()
	spec := &p.template.Spec
	for _, own := range p.chosen {
		if err := p.editContainer(findContainer(own.Name, spec.Containers, spec.InitContainers), own); err != nil {
			return err
		}
	}
	for v := range each(p.content.Volumes) {
		spec.Volumes = append(slices.Clip(spec.Volumes), *v.DeepCopy())
	}
	for t := range each(p.content.Tolerations) {
		if tolerationIndex(spec.Tolerations, t) < 0 {
			spec.Tolerations = append(slices.Clip(spec.Tolerations), *t.DeepCopy())
		}
	}
	if err := p.checkFit(); err != nil {
		return err
	}
	p.warnOfCopies()
	return p.writeRecord()
}

func (p *pass) choose() error {
	own := &p.user.Spec
	if len(own.Containers) == 0 {
		return errors.New("the pod has no container of its own")
	}
	names := p.content.Containers
	if len(names) == 0 {
		p.chosen = slices.Collect(each(own.Containers))
		return nil
	}
	for _, name := range names {
		if c := findContainer(name, own.Containers, own.InitContainers); c != nil {
			p.chosen = append(p.chosen, c)
		} else {
			p.warn("the pod has no container %q", name)
		}
	}
	if len(p.chosen) == 0 {
		return fmt.Errorf("the pod has no container named %s", strings.Join(names, " or "))
	}
	return nil
}

// addContainers leaves the template with container lists of its own, which the pass may then edit.
func (p *pass) addContainers() {
	build := func(sources []corev1.Container, init bool) (built []corev1.Container) {
		for source := range each(sources) {
			built = append(built, p.build(source, init))
		}
		return built
	}
	inits := build(p.content.InitContainers, true)
	pres, posts := build(p.content.PreContainers, p.native), build(p.content.PostContainers, p.native)
	var natives []corev1.Container
	if p.native {
		natives, pres, posts = slices.Concat(pres, posts), nil, nil
		for c := range each(natives) {
			c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
	}
	spec := &p.template.Spec
	spec.InitContainers = slices.Concat(spec.InitContainers[:p.inits], inits, spec.InitContainers[p.inits:], natives)
	spec.Containers = slices.Concat(spec.Containers[:p.pres], pres, spec.Containers[p.pres:], posts)
	p.inits += len(inits)
	p.pres += len(pres)
}

func (p *pass) writeRecord() error {
	own, spec := &p.user.Spec, &p.template.Spec
	p.injectors = append(p.injectors, recordedInjector{Name: p.name, Content: []byte(p.text())})
	rec := record{
		Format:      state.Format,
		Injectors:   p.injectors,
		Sidecars:    p.sidecars,
		Tolerations: spec.Tolerations[len(own.Tolerations):],
	}
	for was := range each(own.InitContainers, own.Containers) {
		c := findContainer(was.Name, spec.Containers, spec.InitContainers)
		if findContainer(was.Name, own.Containers, own.InitContainers) != was {
			continue // A second container of the same name, which the API server will refuse.
		}
		if e := editOf(c, was); len(e.Env)+len(e.Mounts) > 0 {
			rec.Edits = append(rec.Edits, e)
		}
	}

	annotations := make(map[string]string, len(p.user.Annotations)+2)
	maps.Copy(annotations, p.user.Annotations)
	if _, set := annotations[defaultContainerKey]; !set && p.pres > 0 {
		rec.DefaultContainer = own.Containers[0].Name
		annotations[defaultContainerKey] = rec.DefaultContainer
	}
	annotations[state.InjectedKey] = canonical(&rec)
	p.template.Annotations = annotations

	// The room is for Nuwa's other records and for what is added to each pod.
	const room = 32 << 10
	size := room
	for key, value := range annotations {
		size += len(key) + len(value)
	}
	if size > apivalidation.TotalAnnotationSizeLimitB {
		return errors.New("its record would take the pod's annotations too near their limit of 256 KiB")
	}
	return nil
}
