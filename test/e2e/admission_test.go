package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"nuwa.io/nuwa/pkg/policy"
	"nuwa.io/nuwa/pkg/state"
	"nuwa.io/nuwa/test/promises"
	"nuwa.io/nuwa/test/scene"
)

// admissionInjector has content that the API server gives defaults, and edits the user's own container.
const admissionInjector = `
apiVersion: nuwa.nip.io/v1
kind: Injector
metadata: {name: logs}
spec:
  selector: {matchLabels: {app: shop}}
  preContainers:
    - name: shipper
      image: sidecar:v1
      ports: [{containerPort: 9000}]
      env: [{name: SOURCE, value: "${nuwa.pod}"}]
  appendEnv: [{name: OPTIONS, value: traced}]
  volumeMounts: [{name: rules, mountPath: /etc/rules}]
  volumes: [{name: rules, configMap: {name: rules}}]
`

// injectedShop is a manifest with placement, stages, and its own settings, variable and node affinity. Its Injector
// is applied.
func injectedShop(s *scene.Scene, kind policy.Kind) *scene.Workload {
	_, err := s.TryKubectl(admissionInjector, "apply", "--filename=-")
	s.Must(err)
	return s.Build(kind, "shop", 2, scene.Strategy("Alpha"), scene.Annotate(policy.FirstRolloutKey, "full"),
		scene.Coordinates("[{zone: A, rack: W-01}, {zone: B, rack: W-01}]"),
		scene.Settings(func(own *state.Settings) {
			if own.Type = "RollingUpdate"; kind == policy.Deployment {
				own.RevisionHistoryLimit = new(int32(3))
			}
		}),
		scene.Pod(func(spec *corev1.PodSpec) {
			spec.Containers[0].Env = []corev1.EnvVar{{Name: "OPTIONS", Value: "mine"}}
			spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
					MatchExpressions: []corev1.NodeSelectorRequirement{{Key: scene.Label, Operator: corev1.NodeSelectorOpExists}},
				}}},
			}}
		}))
}

func hasContainers(names ...string) scene.Condition {
	return func(m promises.Moment) error {
		var got []string
		for _, c := range m.Workload.Template().Spec.Containers {
			got = append(got, c.Name)
		}
		if !slices.Equal(got, names) {
			return fmt.Errorf("the containers are %v, want %v", got, names)
		}
		return nil
	}
}

// runInjected creates the workload and waits until it is complete with these containers. A replica of Nuwa may see
// the workload before its Injector, which then comes as a second revision.
func runInjected(shop *scene.Workload, apply []string, containers ...string) {
	shop.With(scene.Strategy("Release")).Kubectl(apply...)
	shop.Rests(hasContainers(containers...), scene.Phase(state.Complete))
	shop.With(scene.Strategy("Alpha")).Kubectl(apply...)
}

// checkReapply applies the manifest again, and checks that neither kubectl's diff nor the stored object shows it.
func checkReapply(s *scene.Scene, shop *scene.Workload, apply []string) {
	s.T.Helper()
	before := shop.Stored()
	shop.CheckNoDiff(apply[1:]...)
	if output := shop.Kubectl(apply...); strings.Contains(output, "Warning") {
		s.T.Errorf("a repeated apply warns: %s", output)
	}
	after := shop.Stored()
	if diff := cmp.Diff(before.GetAnnotations(), after.GetAnnotations()); diff != "" || after.GetGeneration() != before.GetGeneration() {
		s.T.Errorf("a repeated apply took the generation from %d to %d\n%s", before.GetGeneration(), after.GetGeneration(), diff)
	}
}

func TestAdmissionIsQuietAndAdditive(t *testing.T) {
	t.Parallel()
	for _, kind := range []policy.Kind{policy.Deployment, policy.StatefulSet, policy.DaemonSet} {
		for mode, apply := range map[string][]string{"client": {"apply"}, "server": {"apply", "--server-side"}} {
			t.Run(string(kind)+" "+mode, func(t *testing.T) {
				s := newScene(t)
				shop := injectedShop(s, kind)
				runInjected(shop, apply, "shipper", "app")
				checkReapply(s, shop, apply)

				shop.With(scene.Image("app:v2")).Kubectl(apply...)
				shop.WaitsAt("Alpha", scene.Counts{"app:v1": 1, "app:v2": 1})
				checkReapply(s, shop, apply)
				shop.CheckAdditive()

				shop.With(scene.OptOut, scene.Annotate(policy.InjectKey, "false")).Kubectl(apply...)
				shop.CheckRestored()
			})
		}
	}
}
