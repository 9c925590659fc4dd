// Package service decides what a workload's Services look like: the one that Nuwa keeps for nuwa.io/service, and
// those of the user's that follow a blue-green rollout.
package service

import (
	"cmp"
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

const managedByLabel = "app.kubernetes.io/managed-by"

// Owner gives the workload for which Nuwa made a Service, and nil for anyone else's Service.
func Owner(s *corev1.Service) *metav1.OwnerReference {
	owner := metav1.GetControllerOfNoCopy(s)
	if owner == nil || owner.APIVersion != appsv1.SchemeGroupVersion.String() || owner.Name != s.Name || s.Labels[managedByLabel] != state.FieldManager {
		return nil
	}
	return owner
}

// New gives the Service that nuwa.io/service asks for, unpinned and with the API server's defaults. Its error is of
// the type policy.Faults.
func New(w workload.Workload, written *corev1.ServiceSpec) (*corev1.Service, error) {
	selector, faults := selectorOf(w)
	if name := w.GetName(); name != "" && len(validation.IsDNS1123Label(name)) > 0 {
		faults = append(faults, policy.Fault{Path: policy.ServiceKey, Message: fmt.Sprintf(
			"a Service cannot be named %q, with a dot or over 63 characters; write a Service of your own", name)})
	}
	if len(faults) > 0 {
		return nil, faults
	}
	s := &corev1.Service{Spec: *written.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		Namespace: w.GetNamespace(), Name: w.GetName(), Labels: map[string]string{managedByLabel: state.FieldManager},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(w, appsv1.SchemeGroupVersion.WithKind(string(w.Kind())))},
	}}
	s.Spec.Selector = selector
	setDefaults(&s.Spec)
	return s, nil
}

// selectorOf gives the workload's selector as equalities. Anything wider could send traffic to another workload's
// pods, and anything narrower could lose the stable ones.
func selectorOf(w workload.Workload) (map[string]string, policy.Faults) {
	own := ptr.Deref(w.Selector(), metav1.LabelSelector{})
	selector := map[string]string{}
	maps.Copy(selector, own.MatchLabels)
	for _, e := range own.MatchExpressions {
		if e.Operator == metav1.LabelSelectorOpIn && len(e.Values) == 1 {
			selector[e.Key] = e.Values[0]
		}
	}
	var faults policy.Faults
	for i, e := range own.MatchExpressions {
		if _, settled := selector[e.Key]; !settled {
			faults = append(faults, policy.Fault{Path: policy.ServiceKey, Message: fmt.Sprintf(
				"a Service selects by equality alone, which cannot express spec.selector.matchExpressions[%d]; write a Service of your own", i)})
		}
	}
	return selector, faults
}

// setDefaults fills in what the API server would, so that a Service in step compares as equal.
func setDefaults(spec *corev1.ServiceSpec) {
	spec.Type = cmp.Or(spec.Type, corev1.ServiceTypeClusterIP)
	spec.SessionAffinity = cmp.Or(spec.SessionAffinity, corev1.ServiceAffinityNone)
	spec.InternalTrafficPolicy = cmp.Or(spec.InternalTrafficPolicy, new(corev1.ServiceInternalTrafficPolicyCluster))
	if config := spec.SessionAffinityConfig; spec.SessionAffinity == corev1.ServiceAffinityNone {
		spec.SessionAffinityConfig = nil
	} else if config == nil || config.ClientIP == nil || config.ClientIP.TimeoutSeconds == nil {
		spec.SessionAffinityConfig = &corev1.SessionAffinityConfig{ClientIP: &corev1.ClientIPConfig{TimeoutSeconds: new(corev1.DefaultClientIPServiceAffinitySeconds)}}
	}
	if spec.Type != corev1.ServiceTypeClusterIP {
		spec.ExternalTrafficPolicy = cmp.Or(spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer {
		spec.AllocateLoadBalancerNodePorts = cmp.Or(spec.AllocateLoadBalancerNodePorts, new(true))
	}
	if len(spec.IPFamilies) < 2 && len(spec.ClusterIPs) < 2 {
		spec.IPFamilyPolicy = cmp.Or(spec.IPFamilyPolicy, new(corev1.IPFamilyPolicySingleStack))
	}
	spec.IPFamilyPolicy = cmp.Or(spec.IPFamilyPolicy, new(corev1.IPFamilyPolicyRequireDualStack))
	for i := range spec.Ports {
		port := &spec.Ports[i]
		port.Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP)
		if port.TargetPort == intstr.FromInt32(0) || port.TargetPort == intstr.FromString("") {
			port.TargetPort = intstr.FromInt32(port.Port)
		}
	}
}
