package doctor

// The checks of Nuwa itself.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	semantic "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"

	"nuwa.io/nuwa/certs"
)

const (
	install = "install Nuwa's chart; if it was removed on purpose, free what it left with: kubectl nuwa release -A"
	// expiryNotice matches the alert NuwaCertificateExpiring.
	expiryNotice = 7 * 24 * time.Hour
)

var (
	oldestKubernetes = semantic.MajorMinor(1, 30)
	errNoNamespace   = errors.New("the webhook serves no namespace")
)

func version(f *Facts) []Finding {
	if cluster, err := semantic.ParseGeneric(f.Kubernetes); err == nil && cluster.LessThan(oldestKubernetes) {
		return found(Problem, "upgrade the cluster", "Kubernetes is %s, and Nuwa needs %s or newer", f.Kubernetes, oldestKubernetes)
	}
	installed := "unknown"
	if f.Webhooks.Err == nil {
		installed = cmp.Or(f.Webhooks.Value.Labels["app.kubernetes.io/version"], installed)
	}
	versions := fmt.Sprintf("Kubernetes %s, Nuwa %s, plugin %s", f.Kubernetes, installed, f.Plugin)
	server, serverErr := semantic.ParseGeneric(installed)
	plugin, pluginErr := semantic.ParseGeneric(f.Plugin)
	if serverErr == nil && pluginErr == nil && (server.Major() != plugin.Major() || server.Minor() != plugin.Minor()) {
		return found(Warning, "install the plugin of Nuwa "+installed, "%s: a preview may differ from what the webhook does", versions)
	}
	return fine("%s", versions)
}

func webhook(f *Facts) []Finding {
	const meanwhile = "; to write to a workload meanwhile: kubectl nuwa release KIND/NAME"
	err := f.Probe.Err
	switch text := fmt.Sprint(err); {
	case apierrors.IsNotFound(f.Webhooks.Err):
		return found(Problem, install, "there is no MutatingWebhookConfiguration nuwa")
	case errors.Is(err, errNoNamespace):
		return found(Problem, "label a namespace to match the chart's namespaceSelector, or change that value", "%v", err)
	case strings.Contains(text, `nuwa.io" denied the request`):
		return fine("the API server reaches it, tried in namespace %s", f.Probe.Value)
	case strings.Contains(text, "failed calling webhook") && strings.Contains(text, "x509"):
		return found(Problem, "make the webhooks' caBundle hold the CA of the serving certificate"+meanwhile,
			"the API server does not trust the webhook: %v", err)
	case strings.Contains(text, "failed calling webhook"):
		return found(Problem, "check that a replica is Ready, and that no firewall or NetworkPolicy keeps the control plane from its port"+meanwhile,
			"the API server does not reach the webhook: %v", err)
	case err != nil:
		return unchecked(err)
	case f.Webhooks.Err != nil:
		return unchecked(f.Webhooks.Err)
	}
	return found(Problem, "restore the webhook configuration with helm upgrade",
		"an annotated workload in namespace %s is not sent to the webhook", f.Probe.Value)
}

func replicas(f *Facts) []Finding {
	if apierrors.IsNotFound(f.Deployment.Err) {
		return found(Warning, install, "there is no Deployment nuwa in namespace %s", f.Namespace)
	} else if f.Deployment.Err != nil {
		return unchecked(f.Deployment.Err)
	}
	ready, wanted := f.Deployment.Value.Status.ReadyReplicas, ptr.Deref(f.Deployment.Value.Spec.Replicas, 1)
	describe, more := f.kubectl("describe pods -l app.kubernetes.io/name=nuwa"), "helm upgrade with replicas=2"
	switch {
	case wanted == 0:
		return found(Problem, more, "Nuwa is scaled to 0")
	case ready == 0:
		return found(Problem, describe, "0 of %d are Ready", wanted)
	case ready < wanted:
		return found(Warning, describe, "%d of %d are Ready", ready, wanted)
	case wanted == 1:
		return found(Warning, more, "there is one, so writes to annotated workloads are refused whenever it restarts")
	}
	return fine("%d of %d are Ready", ready, wanted)
}

func certificate(f *Facts) []Finding {
	var findings []Finding
	if f.Webhooks.Err == nil && slices.ContainsFunc(f.Webhooks.Value.Webhooks, func(w admissionregistrationv1.MutatingWebhook) bool {
		return len(w.ClientConfig.CABundle) == 0
	}) {
		findings = found(Problem, "check that cert-manager's cainjector runs, or set the chart's certificate.caBundle", "a webhook has no caBundle")
	}
	if f.Certificates.Err != nil {
		return append(findings, unchecked(f.Certificates.Err)...)
	}
	if len(f.Certificates.Value) == 0 {
		return append(findings, ownCertificate(f)...)
	}
	var valid []string
	for _, c := range f.Certificates.Value {
		level, r := Problem, certs.ReadinessOf(c, f.Now)
		if r.Ready {
			level = Warning
		}
		if valid = append(valid, c.Name+" is valid until "+date(r.NotAfter)); r.Problem != "" {
			fix := "check that cert-manager runs, then: " + f.kubectl("describe certificate/"+c.Name)
			findings = append(findings, found(level, fix, "Certificate %s: %s", c.Name, r.Problem)...)
		}
	}
	return orFine(findings, strings.Join(valid, ", "))
}

// ownCertificate judges one that the user supplied, which nothing renews.
func ownCertificate(f *Facts) []Finding {
	if apierrors.IsNotFound(f.Deployment.Err) && f.Serving.Err != nil {
		return found(Unchecked, "install Nuwa first", "there is no Deployment to name the certificate's Secret")
	} else if f.Serving.Err != nil {
		return unchecked(f.Serving.Err)
	}
	c, host := f.Serving.Value, "nuwa."+f.Namespace+".svc"
	fix := "put a new certificate for " + host + " into the Secret; the replicas reload it"
	switch {
	case f.Now.After(c.NotAfter):
		return found(Problem, fix, "it expired on %s", date(c.NotAfter))
	case c.VerifyHostname(host) != nil:
		return found(Problem, fix, "it is not valid for %s", host)
	case c.NotAfter.Sub(f.Now) < expiryNotice:
		return found(Warning, fix, "it expires on %s", date(c.NotAfter))
	}
	return fine("valid until %s", date(c.NotAfter))
}

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func leader(f *Facts) []Finding {
	const effect = ", so no stage advances and no gate is lifted"
	logs := "look for errors on the Lease: " + f.kubectl("logs -l app.kubernetes.io/name=nuwa")
	if apierrors.IsNotFound(f.Lease.Err) {
		return found(Problem, logs, "there is no Lease"+effect)
	} else if f.Lease.Err != nil {
		return unchecked(f.Lease.Err)
	}
	lease := f.Lease.Value.Spec
	holder, _, _ := strings.Cut(ptr.Deref(lease.HolderIdentity, ""), "_")
	if holder == "" || lease.RenewTime == nil {
		return found(Problem, logs, "no replica leads"+effect)
	}
	if age := f.Now.Sub(lease.RenewTime.Time); age > time.Duration(ptr.Deref(lease.LeaseDurationSeconds, 0))*time.Second {
		return found(Problem, logs, "%s last renewed the Lease %s ago"+effect, holder, age.Round(time.Second))
	}
	return fine("%s", holder)
}
