package doctor

import (
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	cmmeta "github.com/cert-manager/cert-manager/pkg/apis/meta/v1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"nuwa.io/nuwa/internal/release"
	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/pkg/workload"
)

const day = 24 * time.Hour

var (
	now         = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	errNotFound = apierrors.NewNotFound(corev1.Resource("things"), name)
)

func node(name, zone string, taints ...corev1.Taint) corev1.Node {
	return corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"zone": zone}}, Spec: corev1.NodeSpec{Taints: taints}}
}

func pod(revision string, age time.Duration) []*corev1.Pod {
	return []*corev1.Pod{{ObjectMeta: metav1.ObjectMeta{
		Name: "pod", CreationTimestamp: metav1.NewTime(now.Add(-age)), Annotations: map[string]string{state.RevisionKey: revision},
	}}}
}

// healthy has one workload, spread by zone, whose revision v2 waits at Alpha.
func healthy() *Facts {
	status := state.Status{Phase: state.Waiting, Stage: policy.Alpha, Revision: "v2", StableRevision: "v1"}.Encode()
	shop := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "web", Name: "shop", Annotations: map[string]string{
		policy.SpreadKey: "zone", state.StatusKey: status,
		state.RecordKey: state.Record{Seal: state.Digest(status), Stable: state.Revision{Name: "v1"}}.Encode(),
	}}}
	shop.Spec.Template.Annotations = map[string]string{state.AffinityKey: state.Affinity{Keys: state.Keys{Zone: "zone"}}.Encode()}
	w, _ := workload.Of(shop)
	f := &Facts{Now: now, Plugin: "1.2.0", Kubernetes: "v1.30.0-eks-1", Namespace: "ops"}
	f.Webhooks.Value = &admissionregistrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app.kubernetes.io/version": "1.2.3"}},
		Webhooks:   []admissionregistrationv1.MutatingWebhook{{ClientConfig: admissionregistrationv1.WebhookClientConfig{CABundle: []byte("ca")}}},
	}
	f.Deployment.Value = &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: new(int32(2))}, Status: appsv1.DeploymentStatus{ReadyReplicas: 2}}
	f.Lease.Value = &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{
		HolderIdentity: new("nuwa-1_id"), RenewTime: new(metav1.NewMicroTime(now)), LeaseDurationSeconds: new(int32(15)),
	}}
	f.Probe = read("web", errors.New(`admission webhook "annotated.workloads.nuwa.io" denied the request: no such stage`))
	f.Serving.Value = &x509.Certificate{DNSNames: []string{"nuwa.ops.svc"}, NotAfter: now.Add(30 * day)}
	f.Nodes.Value = []corev1.Node{node("a", "A"), node("control", "", corev1.Taint{Key: "control"})}
	f.Survey.Value = &release.Survey{Subjects: []*release.Subject{{Workload: w}}}
	return f
}

func shop(f *Facts) *release.Subject { return f.Survey.Value.Subjects[0] }
func bypass(f *Facts)                { shop(f).SetLabels(map[string]string{state.BypassLabel: "true"}) }

func issued(ready cmmeta.ConditionStatus, renewal time.Duration) func(*Facts) {
	return func(f *Facts) {
		f.Serving = Reading[*x509.Certificate]{}
		f.Certificates.Value = []*certmanagerv1.Certificate{{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: certmanagerv1.CertificateStatus{
			Conditions:  []certmanagerv1.CertificateCondition{{Type: certmanagerv1.CertificateConditionReady, Status: ready, Reason: "Pending", Message: "no issuer"}},
			RenewalTime: new(metav1.NewTime(now.Add(renewal))),
		}}}
	}
}

func TestDiagnose(t *testing.T) {
	// want is the start of the one finding that is not OK, or "" for none.
	for name, tc := range map[string]struct {
		change func(*Facts)
		want   string
	}{
		"healthy":            {func(*Facts) {}, ""},
		"old Kubernetes":     {func(f *Facts) { f.Kubernetes = "v1.29.9" }, "problem version: Kubernetes is v1.29.9"},
		"other plugin":       {func(f *Facts) { f.Plugin = "1.3.0" }, "warning version: Kubernetes v1.30.0-eks-1, Nuwa 1.2.3, plugin 1.3.0"},
		"unversioned plugin": {func(f *Facts) { f.Plugin = "dev" }, ""},

		"not installed":     {func(f *Facts) { f.Webhooks.Err = errNotFound }, "problem webhook: there is no MutatingWebhookConfiguration"},
		"unreachable":       {func(f *Facts) { f.Probe.Err = errors.New("failed calling webhook: EOF") }, "problem webhook: the API server does not reach"},
		"untrusted":         {func(f *Facts) { f.Probe.Err = errors.New("failed calling webhook: x509: bad") }, "problem webhook: the API server does not trust"},
		"not intercepted":   {func(f *Facts) { f.Probe.Err = nil }, "problem webhook: an annotated workload in namespace web is not sent"},
		"nothing served":    {func(f *Facts) { f.Probe.Err = errNoNamespace }, "problem webhook: the webhook serves no namespace"},
		"another's refusal": {func(f *Facts) { f.Probe.Err = errors.New(`admission webhook "other" denied the request`) }, "unchecked webhook: admission"},

		"no Deployment": {func(f *Facts) { f.Deployment.Err = errNotFound }, "warning replicas: there is no Deployment nuwa in namespace ops"},
		"none ready":    {func(f *Facts) { f.Deployment.Value.Status.ReadyReplicas = 0 }, "problem replicas: 0 of 2"},
		"one ready":     {func(f *Facts) { f.Deployment.Value.Status.ReadyReplicas = 1 }, "warning replicas: 1 of 2"},
		"one wanted":    {func(f *Facts) { *f.Deployment.Value.Spec.Replicas = 1 }, "warning replicas: there is one"},
		"none wanted":   {func(f *Facts) { *f.Deployment.Value.Spec.Replicas = 0 }, "problem replicas: Nuwa is scaled to 0"},

		"no caBundle":     {func(f *Facts) { f.Webhooks.Value.Webhooks[0].ClientConfig.CABundle = nil }, "problem certificate: a webhook has no caBundle"},
		"expired":         {func(f *Facts) { f.Serving.Value.NotAfter = now.Add(-day) }, "problem certificate: it expired on 2029-12-31"},
		"expiring":        {func(f *Facts) { f.Serving.Value.NotAfter = now.Add(6 * day) }, "warning certificate: it expires on 2030-01-07"},
		"wrong name":      {func(f *Facts) { f.Namespace = "other" }, "problem certificate: it is not valid for nuwa.other.svc"},
		"issued":          {issued(cmmeta.ConditionTrue, day), ""},
		"not issued":      {issued(cmmeta.ConditionFalse, day), "problem certificate: Certificate nuwa: Pending: no issuer"},
		"renewal overdue": {issued(cmmeta.ConditionTrue, -day), "warning certificate: Certificate nuwa: its renewal was due"},

		"no Lease":     {func(f *Facts) { f.Lease.Err = errNotFound }, "problem leader: there is no Lease"},
		"vacant Lease": {func(f *Facts) { f.Lease.Value.Spec.HolderIdentity = new("") }, "problem leader: no replica leads"},
		"stale Lease":  {func(f *Facts) { f.Now = now.Add(20 * time.Second) }, "problem leader: nuwa-1 last renewed the Lease 20s ago"},

		"unlabelled node": {func(f *Facts) { f.Nodes.Value = append(f.Nodes.Value, node("new", "")) }, "warning nodes: workloads are spread by zone, so they leave out the nodes without it: new"},
		"empty location": {func(f *Facts) {
			shop(f).SetAnnotations(map[string]string{policy.CoordinatesKey: "[{zone: A}, {zone: B}, {zone: C, replicas: 0}]"})
		}, "warning nodes: deployment/shop -n web: no node matches (zone=B)"},

		"held by a stage": {func(f *Facts) { shop(f).Gated = pod("v2", day) }, ""},
		"just gated":      {func(f *Facts) { shop(f).Gated = pod("v1", time.Second) }, ""},
		"stuck":           {func(f *Facts) { shop(f).Gated = pod("v1", time.Hour) }, "problem gates: deployment/shop -n web: these pods wait"},
		"stray":           {func(f *Facts) { f.Survey.Value.Strays = pod("v2", time.Hour) }, "problem gates: these pods of no workload"},

		"bypassed": {bypass, "warning bypass: deployment/shop -n web is bypassed"},
		"bypassed in mid-hold": {func(f *Facts) {
			bypass(f)
			shop(f).SetSettings(state.Settings{MinReadySeconds: math.MaxInt32 - 1})
		}, "problem bypass: deployment/shop -n web is bypassed, and nothing will end its hold"},
		"bypassed Service": {func(f *Facts) {
			f.Survey.Value.BypassedServices = []*corev1.Service{{ObjectMeta: metav1.ObjectMeta{Namespace: "web", Name: "front"}}}
		}, "warning bypass: service/front -n web"},
	} {
		t.Run(name, func(t *testing.T) {
			f := healthy()
			tc.change(f)
			findings := slices.DeleteFunc(Diagnose(f), func(f Finding) bool { return f.Level == OK })
			if tc.want == "" && len(findings) == 0 {
				return
			}
			if len(findings) != 1 || tc.want == "" || findings[0].Fix == "" ||
				!strings.HasPrefix(fmt.Sprintf("%s %s: %s", findings[0].Level, findings[0].Check, findings[0].Message), tc.want) {
				t.Errorf("got %+v, want %q with a fix", findings, tc.want)
			}
		})
	}
}

func TestWhatCannotBeReadIsNotCalledWell(t *testing.T) {
	err := apierrors.NewForbidden(corev1.Resource("things"), name, errors.New("no"))
	f := &Facts{Kubernetes: "v1.34.0"}
	f.Webhooks.Err, f.Deployment.Err, f.Lease.Err, f.Probe.Err, f.Certificates.Err, f.Nodes.Err, f.Survey.Err = err, err, err, err, err, err, err
	for _, finding := range Diagnose(f) {
		if finding.Check != "version" && finding.Level != Unchecked {
			t.Errorf("got %+v, want it unchecked", finding)
		}
	}
}
