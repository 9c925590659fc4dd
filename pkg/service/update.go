package service

// Bringing a stored Service to the wanted spec, without losing what the cluster has allocated to it.

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Update gives the stored Service with the wanted spec, and with everything that the cluster has allocated to it and
// that the wanted spec leaves open. Where a field that cannot change differs, it names that field, and the Service
// that it gives is one to create in the stored one's place.
func Update(stored, wanted *corev1.Service) (next *corev1.Service, immutable string) {
	next = stored.DeepCopy()
	was, spec := next.Spec, &next.Spec
	*spec = *wanted.Spec.DeepCopy()

	if immutable = addressChange(&was, spec); immutable == "" {
		keepAddresses(&was, spec)
	}
	if spec.Type != corev1.ServiceTypeClusterIP {
		keepNodePorts(was.Ports, spec.Ports)
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer && was.Type == spec.Type {
		// A cloud's own webhook may have chosen the class.
		if spec.LoadBalancerClass = cmp.Or(spec.LoadBalancerClass, was.LoadBalancerClass); !ptr.Equal(spec.LoadBalancerClass, was.LoadBalancerClass) {
			immutable = cmp.Or(immutable, "loadBalancerClass")
		}
		if spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal && was.HealthCheckNodePort != 0 {
			if spec.HealthCheckNodePort = cmp.Or(spec.HealthCheckNodePort, was.HealthCheckNodePort); spec.HealthCheckNodePort != was.HealthCheckNodePort {
				immutable = cmp.Or(immutable, "healthCheckNodePort")
			}
		}
	}
	if immutable != "" {
		next.Status, next.ObjectMeta = corev1.ServiceStatus{}, metav1.ObjectMeta{
			Namespace: next.Namespace, Name: next.Name, Labels: next.Labels, Annotations: next.Annotations, OwnerReferences: next.OwnerReferences,
		}
	}
	return next, immutable
}

func addressChange(was, spec *corev1.ServiceSpec) string {
	switch {
	case was.ClusterIP == "": // someone has made it an ExternalName
	case spec.ClusterIP != was.ClusterIP && (spec.ClusterIP != "" || was.ClusterIP == corev1.ClusterIPNone):
		return "clusterIP"
	case !agree(was.ClusterIPs, spec.ClusterIPs):
		return "clusterIPs"
	case !agree(was.IPFamilies, spec.IPFamilies):
		return "ipFamilies"
	}
	return ""
}

// agree reports whether one list starts with the other.
func agree[T comparable](a, b []T) bool {
	n := min(len(a), len(b))
	return slices.Equal(a[:n], b[:n])
}

func keepAddresses(was, spec *corev1.ServiceSpec) {
	stacks := 2
	if ptr.Deref(spec.IPFamilyPolicy, "") == corev1.IPFamilyPolicySingleStack {
		stacks = 1
	}
	spec.ClusterIP = cmp.Or(spec.ClusterIP, was.ClusterIP)
	if kept := was.ClusterIPs[:min(len(was.ClusterIPs), stacks)]; len(kept) > len(spec.ClusterIPs) {
		spec.ClusterIPs = kept
	}
	if kept := was.IPFamilies[:min(len(was.IPFamilies), stacks)]; len(kept) > len(spec.IPFamilies) {
		spec.IPFamilies = kept
	}
}

// keepNodePorts gives each port the node port that it had: under its name, or failing that, under its number.
func keepNodePorts(was, ports []corev1.ServicePort) {
	for _, same := range []func(a, b corev1.ServicePort) bool{
		func(a, b corev1.ServicePort) bool { return a.Name == b.Name },
		func(a, b corev1.ServicePort) bool { return a.Port == b.Port && a.Protocol == b.Protocol },
	} {
		for i := range ports {
			port := &ports[i]
			at := slices.IndexFunc(was, func(old corev1.ServicePort) bool { return same(old, *port) })
			if port.NodePort == 0 && at >= 0 && !slices.ContainsFunc(ports, func(other corev1.ServicePort) bool {
				return other.NodePort == was[at].NodePort && (other.Port != port.Port || other.Protocol == port.Protocol) // two protocols may share one
			}) {
				port.NodePort = was[at].NodePort
			}
		}
	}
}

// Trial gives the successor of a stored Service less the addresses and ports that it inherits, which a dry run would
// find taken.
func Trial(stored, next *corev1.Service) *corev1.Service {
	trial := next.DeepCopy()
	was, spec := &stored.Spec, &trial.Spec
	if spec.ClusterIP == was.ClusterIP && spec.ClusterIP != corev1.ClusterIPNone {
		spec.ClusterIP, spec.ClusterIPs = "", nil
	}
	if spec.HealthCheckNodePort == was.HealthCheckNodePort {
		spec.HealthCheckNodePort = 0
	}
	for i, port := range spec.Ports {
		if slices.ContainsFunc(was.Ports, func(old corev1.ServicePort) bool { return old.NodePort == port.NodePort }) {
			spec.Ports[i].NodePort = 0
		}
	}
	return trial
}
