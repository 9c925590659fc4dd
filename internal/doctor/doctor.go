// Package doctor checks an installation of Nuwa. Gather reads the cluster, and Diagnose judges what it read.
package doctor

import (
	"crypto/x509"
	"fmt"
	"time"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"nuwa.io/nuwa/internal/release"
)

// A Reading is the answer to one request.
type Reading[T any] struct {
	Value T
	Err   error
}

// Facts are what the cluster says.
type Facts struct {
	Now                time.Time
	Plugin, Kubernetes string // versions
	// Namespace is Nuwa's own.
	Namespace string

	Webhooks   Reading[*admissionregistrationv1.MutatingWebhookConfiguration]
	Deployment Reading[*appsv1.Deployment]
	Lease      Reading[*coordinationv1.Lease]
	// Probe is the answer to a dry run that the webhook must refuse, and the namespace in which it was tried.
	Probe Reading[string]
	// Certificates are cert-manager's. Where there are none, Serving is the certificate in the mounted Secret.
	Certificates Reading[[]*certmanagerv1.Certificate]
	Serving      Reading[*x509.Certificate]
	Nodes        Reading[[]corev1.Node]
	Survey       Reading[*release.Survey]
}

// Level is how much a finding matters.
type Level string

// The levels.
const (
	OK        Level = "ok"
	Warning   Level = "warning"
	Problem   Level = "problem"
	Unchecked Level = "unchecked"
)

// A Finding is one result of a check. All but an OK one have a fix.
type Finding struct {
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// Diagnose gives at least one finding for each check.
func Diagnose(f *Facts) []Finding {
	var all []Finding
	for _, check := range []struct {
		name  string
		judge func(*Facts) []Finding
	}{
		{"version", version}, {"webhook", webhook}, {"replicas", replicas}, {"certificate", certificate}, {"leader", leader},
		{"nodes", nodeLabels}, {"gates", gates}, {"bypass", bypassed},
	} {
		for _, finding := range check.judge(f) {
			finding.Check = check.name
			all = append(all, finding)
		}
	}
	return all
}

func found(level Level, fix, format string, args ...any) []Finding {
	return []Finding{{Level: level, Message: fmt.Sprintf(format, args...), Fix: fix}}
}

func fine(format string, args ...any) []Finding { return found(OK, "", format, args...) }

// orFine gives the findings, or with none, says that all is well.
func orFine(findings []Finding, message string) []Finding {
	if len(findings) == 0 {
		return fine("%s", message)
	}
	return findings
}

func unchecked(err error) []Finding {
	if apierrors.IsForbidden(err) {
		return found(Unchecked, "run this as someone who has that right", "%v", err)
	}
	return found(Unchecked, "clear that error, and run this again", "%v", err)
}

// kubectl spells out a command in Nuwa's namespace.
func (f *Facts) kubectl(args string) string { return "kubectl " + args + " -n " + f.Namespace }
