package inject

// A workload is admitted even where its pods will not be: Pod Security, LimitRanges and ResourceQuotas judge pods
// alone. Advise runs their rules ahead of time, and blames an Injector only where the pod passes without it.

import (
	"fmt"
	"slices"
	"sync"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	psaapi "k8s.io/pod-security-admission/api"
	psapolicy "k8s.io/pod-security-admission/policy"

	"nuwa.io/nuwa/pkg/internal/clip"
)

// Surroundings is what a workload's pods meet in their namespace. Any part may be left out.
type Surroundings struct {
	NamespaceLabels map[string]string
	// Quotas, LimitRanges and HPAs are all of the namespace's, as the API server has defaulted them.
	Quotas      []*corev1.ResourceQuota
	LimitRanges []*corev1.LimitRange
	HPAs        []*autoscalingv2.HorizontalPodAutoscaler
	// Pods is how many pods the workload has at rest.
	Pods int32
	// Running is what those pods have now, which the quotas' usage already counts.
	Running Set
}

// Finding is trouble that an Injector would cause.
type Finding struct {
	Injector, Reason string
	// Refused is true if pods would be refused, and false for trouble that lets them run or may pass by itself.
	Refused bool
	// Short is set where a quota has, for now, too little left.
	Short bool
}

// Warning words f for an admission response.
func (f Finding) Warning() string {
	return clip.Warning("Injector " + f.Injector + ": " + f.Reason)
}

// Refused names the Injectors that would get pods refused, for Set.Without.
func Refused(findings []Finding) []string {
	var names []string
	for _, f := range findings {
		if f.Refused && !slices.Contains(names, f.Injector) {
			names = append(names, f.Injector)
		}
	}
	return names
}

// Advise says what trouble each Injector in s would cause for the pods of a template, which it leaves as it is. An
// Injector is judged on top of the earlier ones, less those that would get the pods refused.
func Advise(t *corev1.PodTemplateSpec, s Set, target Target, around Surroundings) []Finding {
	rules := around.rules(target)
	user := *t
	if len(rules) == 0 || s.Len() == 0 {
		return nil
	}
	if _, err := Take(&user, Declared{}); err != nil {
		return nil // Put skips every Injector, and says why.
	}
	podWith := func(s Set) *corev1.Pod {
		injected := user
		Put(&injected, s, target)
		pod := withDefaults(&injected.Spec, around.LimitRanges)
		pod.ObjectMeta = injected.ObjectMeta
		return pod
	}
	running := sync.OnceValue(func() *corev1.Pod { return podWith(around.Running) })

	var findings []Finding
	var kept Set
	before := podWith(kept)
	for _, m := range s.members {
		tried := Set{append(slices.Clip(kept.members), m)}
		after, refused := podWith(tried), false
		for _, r := range rules {
			if reason := r.fault(after); reason != "" && r.fault(before) == "" {
				findings = append(findings, Finding{Injector: m.name, Reason: reason, Refused: r.refuses})
				refused = refused || r.refuses
			}
		}
		if refused {
			continue
		}
		for _, quota := range around.Quotas {
			if reason := shortfall(quota, running(), after, around.Pods); reason != "" && shortfall(quota, running(), before, around.Pods) == "" {
				findings = append(findings, Finding{Injector: m.name, Reason: reason, Short: true})
			}
		}
		kept, before = tried, after
	}
	return findings
}

type rule struct {
	// fault says what is wrong with a pod, or "".
	fault   func(*corev1.Pod) string
	refuses bool
}

func (s *Surroundings) rules(target Target) []rule {
	var rules []rule
	if s.NamespaceLabels[psaapi.EnforceLevelLabel] != "" {
		// As in the API server, a label that cannot be read means the strictest policy.
		policy, _ := psaapi.PolicyToEvaluate(s.NamespaceLabels, psaapi.Policy{
			Enforce: psaapi.LevelVersion{Level: psaapi.LevelPrivileged, Version: psaapi.LatestVersion()},
		})
		rules = append(rules, rule{func(pod *corev1.Pod) string { return podSecurityFault(policy.Enforce, pod) }, true})
	}
	for _, lr := range s.LimitRanges {
		rules = append(rules, rule{func(pod *corev1.Pod) string { return limitRangeFault(lr, pod) }, true})
	}
	for _, quota := range s.Quotas {
		rules = append(rules, rule{func(pod *corev1.Pod) string { return quotaFault(quota, pod, max(s.Pods, 1)) }, true})
	}
	for _, hpa := range s.HPAs {
		if ref := hpa.Spec.ScaleTargetRef; ref.Kind == target.Kind && ref.Name == target.Name {
			rules = append(rules, rule{func(pod *corev1.Pod) string { return hpaFault(hpa, pod) }, false})
		}
	}
	return rules
}

var podSecurity = sync.OnceValues(func() (psapolicy.Evaluator, error) {
	return psapolicy.NewEvaluator(psapolicy.DefaultChecks(), nil)
})

func podSecurityFault(level psaapi.LevelVersion, pod *corev1.Pod) string {
	evaluator, err := podSecurity()
	if err != nil {
		return "Pod Security cannot be checked: " + err.Error()
	}
	result := psapolicy.AggregateCheckResults(evaluator.EvaluatePod(level, &pod.ObjectMeta, &pod.Spec))
	if result.Allowed {
		return ""
	}
	return fmt.Sprintf("Pod Security %q would refuse the pods: %s", level.Level, result.ForbiddenDetail())
}

// hpaFault finds a running container with no request. Utilization is usage over requests, so one leaves it undefined.
func hpaFault(hpa *autoscalingv2.HorizontalPodAutoscaler, pod *corev1.Pod) string {
	for _, metric := range hpa.Spec.Metrics {
		if metric.Resource == nil || metric.Resource.Target.AverageUtilization == nil {
			continue
		}
		name := metric.Resource.Name
		if own := pod.Spec.Resources; own != nil && (has(own.Requests, name) || has(own.Limits, name)) {
			continue
		}
		for c := range each(pod.Spec.InitContainers, pod.Spec.Containers) {
			if stays(c, &pod.Spec) && !has(c.Resources.Requests, name) {
				return fmt.Sprintf("HPA %s would stop scaling: container %q needs a %s request", hpa.Name, c.Name, name)
			}
		}
	}
	return ""
}

func has(list corev1.ResourceList, name corev1.ResourceName) bool {
	_, ok := list[name]
	return ok
}
