package mutate

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"nuwa.io/nuwa/pkg/inject"
	"nuwa.io/nuwa/pkg/policy"
)

// injectPod injects a pod that no Deployment, StatefulSet or DaemonSet owns: a Job's, an operator's, or a bare one.
func injectPod(raw []byte, env PodEnvironment) (Result, error) {
	injectors := env.Injectors()
	if len(injectors) == 0 {
		return Result{}, nil
	}
	var pod corev1.Pod
	if err := kjson.Unmarshal(raw, &pod); err != nil {
		return Result{}, fmt.Errorf("not a valid Pod: %w", err)
	}
	if _, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]; mirror || policy.RefusesInjection(pod.Annotations) {
		return Result{}, nil
	}
	target := inject.Target{Namespace: env.Namespace, Kind: "Pod", Name: cmp.Or(pod.Name, pod.GenerateName)}
	if owner := metav1.GetControllerOfNoCopy(&pod); owner != nil {
		target.Kind, target.Name = owner.Kind, owner.Name
	}
	set := inject.Match(injectors, target, pod.Labels)
	if set.Len() == 0 {
		return Result{}, nil
	}
	var warnings []string
	if env.Surroundings != nil {
		around := env.Surroundings()
		around.Pods = 1
		findings := inject.Advise(&corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}, set, target, around)
		for _, finding := range findings {
			warnings = append(warnings, finding.Warning())
		}
		set = set.Without(inject.Refused(findings)...)
	}
	injected := pod.DeepCopy()
	result := inject.PutPod(injected, set, target)
	patch, err := patchBetween(raw, &pod, injected)
	return Result{Patch: patch, Warnings: append(warnings, result.Warnings...)}, err
}
