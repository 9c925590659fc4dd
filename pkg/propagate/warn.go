package propagate

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "nuwa.io/nuwa/pkg/apis/v1"
	"nuwa.io/nuwa/pkg/inject"
	"nuwa.io/nuwa/pkg/internal/clip"
	"nuwa.io/nuwa/pkg/mutate"
	"nuwa.io/nuwa/pkg/workload"
)

// Admission must answer quickly and briefly. The Injector's status covers every workload.
const (
	examinedLimit = 100
	warningsLimit = 5
)

// Warnings says what trouble an Injector that is being applied would meet, among a namespace's stored Injectors and
// workloads.
func Warnings(injector *v1.Injector, stored []*v1.Injector, workloads []workload.Workload, around inject.Surroundings) []string {
	alone := []*v1.Injector{injector}
	selected := slices.DeleteFunc(slices.Clone(workloads), func(w workload.Workload) bool {
		return inject.Match(alone, mutate.InjectionTarget(w), ownLabels(w)).Len() == 0
	})
	if len(selected) == 0 {
		return inAnyPod(injector, around)
	}
	slices.SortFunc(selected, func(a, b workload.Workload) int { return cmp.Compare(workload.Ref(a), workload.Ref(b)) })
	index := NewIndex(append(slices.DeleteFunc(slices.Clone(stored), func(o *v1.Injector) bool { return o.Name == injector.Name }), injector))
	var warnings []string
	warn := func(format string, args ...any) {
		warnings = append(warnings, clip.Warning(fmt.Sprintf(format, args...)))
	}
	for _, w := range selected[:min(len(selected), examinedLimit)] {
		s := Assess(w, index, func() inject.Surroundings { return around })
		if reason := reasonFor(s.trial.Skipped, injector.Name); reason != "" {
			warn("skips %s: %s", workload.Ref(w), reason)
			continue
		}
		for _, name := range s.running.Without(s.trial.Set.Names()...).Names() {
			if reason := reasonFor(s.trial.Skipped, name); reason != "" {
				warn("%s will lose Injector %s: %s", workload.Ref(w), name, reason)
			}
		}
		for _, finding := range s.trial.Findings {
			if finding.Injector == injector.Name {
				warn("%s: %s", workload.Ref(w), finding.Reason)
			}
		}
	}
	if len(warnings) > warningsLimit {
		warnings = append(warnings[:warningsLimit], "there are more warnings; kubectl describe injector shows them")
	}
	return warnings
}

// inAnyPod judges an Injector in a pod that does all it can to pass, so what it finds holds for any workload to come.
func inAnyPod(injector *v1.Injector, around inject.Surroundings) []string {
	least := corev1.ResourceList{corev1.ResourceCPU: resource.Quantity{}, corev1.ResourceMemory: resource.Quantity{}}
	own := corev1.Container{
		Name: "its-own", Resources: corev1.ResourceRequirements{Requests: least, Limits: least},
		SecurityContext: &corev1.SecurityContext{AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}}},
	}
	if len(injector.Spec.Containers) > 0 {
		own.Name = injector.Spec.Containers[0]
	}
	template := &corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		Containers:      []corev1.Container{own},
		SecurityContext: &corev1.PodSecurityContext{RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}},
	}}
	general := injector.DeepCopy()
	general.Spec.Name, general.Spec.ResourceType = "", ""
	general.Spec.Selector.Reset()
	target := inject.Target{Namespace: injector.Namespace}
	var warnings []string
	for _, finding := range inject.Advise(template, inject.Match([]*v1.Injector{general}, target, nil), target, around) {
		if finding.Refused {
			warnings = append(warnings, clip.Warning(finding.Reason))
		}
	}
	return warnings
}
