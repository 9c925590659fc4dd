package inject

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"nuwa.io/nuwa/pkg/state"
)

var putCases = []struct {
	name, user string
	injectors  []string
	want       string
	warnings   []string
}{
	{
		name: "the user's things are all still there, and a sidecar appears once beside two containers",
		user: `initContainers: [{name: migrate, image: m}], volumes: [{name: data, emptyDir: {}}],
			containers: [{name: app, image: app, env: [{name: A, value: a}]}, {name: worker, image: w}]`,
		injectors: []string{`preContainers: [{name: pre, image: p}], postContainers: [{name: post, image: p}],
			initContainers: [{name: init, image: i}], volumes: [{name: logs, emptyDir: {}}],
			env: [{name: B, value: b}], volumeMounts: [{name: logs, mountPath: /logs}]`},
		want: `initContainers: [{name: init, image: i}, {name: migrate, image: m}],
			volumes: [{name: data, emptyDir: {}}, {name: logs, emptyDir: {}}],
			containers: [{name: pre, image: p},
				{name: app, image: app, env: [{name: A, value: a}, {name: B, value: b}], volumeMounts: [{name: logs, mountPath: /logs}]},
				{name: worker, image: w, env: [{name: B, value: b}], volumeMounts: [{name: logs, mountPath: /logs}]},
				{name: post, image: p}]`,
	},
	{
		name: "several Injectors go in name order, and leave each other's containers alone",
		user: app,
		injectors: []string{
			`initContainers: [{name: a0, image: s, restartPolicy: Always}], preContainers: [{name: a1, image: s}], postContainers: [{name: a2, image: s}], env: [{name: V, value: a}]`,
			`initContainers: [{name: b0, image: s}], preContainers: [{name: b1, image: s}], postContainers: [{name: b2, image: s}], env: [{name: V, value: b}]`,
		},
		want: `initContainers: [{name: a0, image: s, restartPolicy: Always}, {name: b0, image: s}],
			containers: [{name: a1, image: s}, {name: b1, image: s}, {name: app, image: app, env: [{name: V, value: a}]}, {name: a2, image: s}, {name: b2, image: s}]`,
	},
	{
		name:      "containers chooses among containers and init containers",
		user:      `initContainers: [{name: migrate, image: m}], containers: [{name: app, image: app}, {name: worker, image: w}]`,
		injectors: []string{`containers: [worker, migrate, absent], env: [{name: V, value: v}]`},
		want: `initContainers: [{name: migrate, image: m, env: [{name: V, value: v}]}],
			containers: [{name: app, image: app}, {name: worker, image: w, env: [{name: V, value: v}]}]`,
		warnings: []string{`Injector a: the pod has no container "absent"`},
	},
	{
		name:      "a toleration that the user has is not added again",
		user:      app + `, tolerations: [{key: gpu, operator: Exists}]`,
		injectors: []string{`tolerations: [{key: gpu, operator: Exists}, {key: spot, operator: Exists}]`},
		want:      app + `, tolerations: [{key: gpu, operator: Exists}, {key: spot, operator: Exists}]`,
	},
	{
		name: "shared mounts yield to the sidecar's own, and bring the variables of their paths",
		user: `volumes: [{name: d}], containers: [{name: app, image: app, securityContext: {privileged: true}, env: [{name: DIR, value: x}],
			volumeMounts: [{name: d, mountPath: /own/}, {name: d, mountPath: /sub, subPathExpr: $(DIR)}, {name: d, mountPath: /mnt, mountPropagation: Bidirectional}]}]`,
		injectors: []string{`shareVolumeMounts: true, volumes: [{name: v}], postContainers: [{name: s, image: s, volumeMounts: [{name: v, mountPath: /own}]}]`},
		want: `volumes: [{name: d}, {name: v}], containers: [{name: app, image: app, securityContext: {privileged: true}, env: [{name: DIR, value: x}],
			volumeMounts: [{name: d, mountPath: /own/}, {name: d, mountPath: /sub, subPathExpr: $(DIR)}, {name: d, mountPath: /mnt, mountPropagation: Bidirectional}]},
			{name: s, image: s, env: [{name: NUWA_REF_DIR, value: x}], volumeMounts: [{name: v, mountPath: /own},
				{name: d, mountPath: /sub, subPathExpr: $(NUWA_REF_DIR)}, {name: d, mountPath: /mnt, mountPropagation: HostToContainer}]}]`,
	},
	{
		name:      "constants expand in env values only",
		user:      app,
		injectors: []string{`postContainers: [{name: s, image: s, args: ["${nuwa.pod} $i $(date)"], env: [{name: P, value: "${nuwa.pod}"}]}]`},
		want: `containers: [{name: app, image: app},
			{name: s, image: s, args: ["${nuwa.pod} $i $(date)"], env: [{name: P, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]}]`,
	},
	{
		name: "ports that do not meet on the host",
		user: `containers: [{name: app, image: app, ports: [{containerPort: 53, hostPort: 53}]}]`,
		injectors: []string{`initContainers: [{name: i, image: i, ports: [{containerPort: 53, hostPort: 53}]}],
			postContainers: [{name: s, image: s, ports: [{containerPort: 53, hostPort: 53, protocol: UDP}, {containerPort: 53}]}]`},
		want: `initContainers: [{name: i, image: i, ports: [{containerPort: 53, hostPort: 53}]}],
			containers: [{name: app, image: app, ports: [{containerPort: 53, hostPort: 53}]},
				{name: s, image: s, ports: [{containerPort: 53, hostPort: 53, protocol: UDP}, {containerPort: 53}]}]`,
		warnings: []string{`Injector a: containers "s" and "app" both declare port 53`},
	},
}

func TestPut(t *testing.T) {
	for _, tc := range putCases {
		t.Run(tc.name, func(t *testing.T) {
			tmpl, s := template(t, tc.user), setOf(t, tc.injectors...)
			result := Put(tmpl, s, shop)
			equal(t, "spec", template(t, tc.want).Spec, tmpl.Spec)
			equal(t, "warnings", tc.warnings, result.Warnings)
			equal(t, "applied", s.Digest(), result.Applied.Digest())
		})
	}
}

func TestPutSkipsAnInjectorWhole(t *testing.T) {
	sidecar := func(fields string) string { return `postContainers: [{name: s, image: s, ` + fields + `}]` }
	const mount = `volumes: [{name: v}], volumeMounts: [{name: v, mountPath: /logs}]`
	for _, tc := range []struct{ user, injector, reason string }{
		{app, `preContainers: [{name: app, image: s}]`, `the pod already has a container "app"`},
		{app + `, initContainers: [{name: s, image: i}]`, sidecar(``), `the pod already has a container "s"`},
		{app, `initContainers: [{name: first, image: s}]`, `an earlier Injector already has a container "first"`},
		{app + `, volumes: [{name: v}]`, mount, `the pod already has a volume "v"`},
		{app, `volumes: [{name: first}]`, `an earlier Injector already has a volume "first"`},
		{app, `volumes: [{name: claim}]`, `the StatefulSet already has a volumeClaimTemplate "claim"`},
		{`containers: [{name: app}, {name: two, volumeMounts: [{name: claim, mountPath: /logs/}]}]`, mount, `container "two" already has a mount at /logs`},
		{`containers: [{name: app, volumeDevices: [{name: claim, devicePath: /logs}]}]`, mount, `container "app" already has a mount at /logs`},
		{app, `volumes: [{name: v}], volumeMounts: [{name: v, mountPath: /first}]`, `container "app" already has a mount at /first`},
		{app, `volumes: [{name: v}], volumeMounts: [{name: v, mountPath: /m, mountPropagation: Bidirectional}]`,
			`container "app" must be privileged for the Bidirectional mount at /m`},
		{app, `containers: [web, api]`, `the pod has no container named web or api`},
		{app, sidecar(`env: [{name: M, valueFrom: {resourceFieldRef: {containerName: web, resource: limits.cpu}}}]`),
			`a resourceFieldRef names container "web", which the pod lacks`},
		{app, `volumes: [{name: v, projected: {sources: [{downwardAPI: {items: [{path: p, resourceFieldRef: {containerName: web, resource: limits.cpu}}]}}]}}]`,
			`a resourceFieldRef names container "web", which the pod lacks`},
		{`containers: [{name: app, ports: [{containerPort: 80, hostPort: 8080}]}]`, sidecar(`ports: [{containerPort: 81, hostPort: 8080, hostIP: 127.0.0.1}]`),
			`container "s": host port 8080 is taken by container "app"`},
		{`hostNetwork: true, containers: [{name: app, ports: [{containerPort: 80, protocol: TCP}]}]`, sidecar(`ports: [{containerPort: 80}]`),
			`container "s": host port 80 is taken by container "app"`},
		{app + `, hostNetwork: true`, sidecar(`ports: [{containerPort: 80, hostPort: 81}]`), `container "s": with hostNetwork, hostPort 81 must equal containerPort 80`},
		{app, sidecar(`lifecycle: {preStop: {sleep: {seconds: 31}}}`), `container "s": it sleeps longer than the pod's terminationGracePeriodSeconds of 30`},
		{app, sidecar(`lifecycle: {stopSignal: SIGQUIT}`), `container "s": stopSignal needs a pod that sets os.name`},
		{app + `, os: {name: windows}`, sidecar(`securityContext: {runAsUser: 1}`), `container "s": its securityContext has Linux settings, but the pod's os is windows`},
		{app + `, os: {name: linux}`, sidecar(`securityContext: {windowsOptions: {}}`), `container "s": it has windowsOptions, but the pod's os is linux`},
		{app, sidecar(`securityContext: {windowsOptions: {hostProcess: true}}`), `container "s": all of a pod's containers must be hostProcess containers, or none`},
		{app, sidecar(`securityContext: {procMount: Unmasked}`), `container "s": procMount: Unmasked needs a pod with hostUsers: false`},
		{app + `, securityContext: {runAsNonRoot: true}`, sidecar(`securityContext: {runAsUser: 0}`), `container "s": it runs as user 0, but runAsNonRoot is set`},
		{app, sidecar(`resources: {claims: [{name: gpu}]}`), `container "s": the pod has no resourceClaim "gpu"`},
		{app + `, resources: {limits: {cpu: 1}}`, sidecar(`resources: {limits: {cpu: 2}}`), `container "s": its cpu limit is above the pod's limit of 1`},
		{app + `, resources: {requests: {cpu: 1}}`, sidecar(`resources: {limits: {cpu: 2}}`), `the containers would request 2 of cpu, above the pod's own 1`},
		{`containers: [{name: app, env: [{name: V, valueFrom: {secretKeyRef: {name: s, key: k, optional: true}}}]}]`, `appendEnv: [{name: V, value: x}]`,
			`container "app": cannot append to V, whose valueFrom is optional`},
		{`containers: [{name: app, env: [{name: V, value: v}, {name: W, value: w}]}]`, `appendEnv: [{name: V, value: $(W)}]`,
			`container "app": what is appended to V needs W: set W first`},
		{app, `postContainers: [{name: s}]`, `it is invalid: spec.postContainers[0].image: Required value`},
		{app, sidecar(`args: [` + strings.Repeat("x", 230<<10) + `]`), `its record would take the pod's annotations too near their limit of 256 KiB`},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			target := shop
			target.Claims = []string{"claim"}
			s := setOf(t, `preContainers: [{name: first, image: f}], volumes: [{name: first}], volumeMounts: [{name: first, mountPath: /first}]`,
				tc.injector+`, env: [{name: TRACE, value: x}], tolerations: [{operator: Exists}]`,
				`postContainers: [{name: last, image: l}]`)
			got, want := template(t, tc.user), template(t, tc.user)
			result := Put(got, s, target)
			Put(want, s.Without("b"), target)
			equal(t, "skipped", []Skip{{"b", tc.reason}}, result.Skipped)
			equal(t, "applied", []string{"a", "c"}, result.Applied.Names())
			equal(t, "warnings", []string{"Injector b skipped: " + tc.reason}, result.Warnings)
			equal(t, "template", want, got)
		})
	}
}

func TestPutWithNothingToApplyLeavesTheTemplate(t *testing.T) {
	for _, s := range []Set{{}, setOf(t, `preContainers: [{name: app, image: s}]`)} {
		tmpl := template(t, app+`, volumes: []`)
		Put(tmpl, s, shop)
		equal(t, "template", template(t, app+`, volumes: []`), tmpl)
	}
}

func TestSidecarsImageAndEnvChangeTogether(t *testing.T) {
	const version2 = `postContainers: [{name: s, image: "s:2", env: [{name: NEW, value: "2"}]}], env: [{name: AGENT, value: "2"}]`
	tmpl := injected(t, app, `postContainers: [{name: s, image: "s:1", env: [{name: OLD, value: "1"}]}], env: [{name: AGENT, value: "1"}]`)
	Put(tmpl, setOf(t, version2), shop)
	equal(t, "template", injected(t, app, version2), tmpl)
}

func TestKubectlStillDefaultsToTheUsersContainer(t *testing.T) {
	const pre = `preContainers: [{name: s, image: s}]`
	for _, tc := range []struct{ name, injector, own, want string }{
		{"a container before the user's", pre, "", "app"},
		{"the user's own choice", pre, "worker", "worker"},
		{"the user's own choice of the first", pre, "app", "app"},
		{"no container before the user's", `postContainers: [{name: s, image: s}], initContainers: [{name: i, image: i}]`, "", ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			user := template(t, `containers: [{name: app}, {name: worker}]`)
			if tc.own != "" {
				user.Annotations = map[string]string{defaultContainerKey: tc.own}
			}
			tmpl := user.DeepCopy()
			Put(tmpl, setOf(t, tc.injector), shop)
			equal(t, "default container", tc.want, tmpl.Annotations[defaultContainerKey])
			_, err := Take(tmpl, Declared{})
			must(t, err)
			equal(t, "template after Take", user, tmpl)
		})
	}
}

func TestPutPod(t *testing.T) {
	const user = app + `, initContainers: [{name: own, image: o}]`
	s := setOf(t, `initContainers: [{name: i, image: i}], preContainers: [{name: pre, image: s}], postContainers: [{name: post, image: s}]`)
	const completes = app + `, initContainers: [{name: i, image: i}, {name: own, image: o},
		{name: pre, image: s, restartPolicy: Always}, {name: post, image: s, restartPolicy: Always}]`
	const stays = `initContainers: [{name: i, image: i}, {name: own, image: o}],
		containers: [{name: pre, image: s}, {name: app, image: app}, {name: post, image: s}]`
	for policy, want := range map[string]string{"Never": completes, "OnFailure": completes, "Always": stays, `""`: stays} {
		t.Run(policy, func(t *testing.T) {
			pod := &corev1.Pod{Spec: template(t, user+", restartPolicy: "+policy).Spec}
			PutPod(pod, s, shop)
			equal(t, "spec", template(t, want+", restartPolicy: "+policy).Spec, pod.Spec)

			copied := &corev1.Pod{ObjectMeta: *pod.ObjectMeta.DeepCopy(), Spec: template(t, user+", restartPolicy: "+policy).Spec}
			PutPod(copied, s, shop)
			equal(t, "a pod with only the annotations of an injected one", pod, copied)

			pod.Spec.InitContainers[0].Image = "mirror/i"
			pod.Spec.InitContainers = slices.Insert(pod.Spec.InitContainers, 0, corev1.Container{Name: "mesh"})
			again := pod.DeepCopy()
			equal(t, "applied", s.Digest(), PutPod(again, s, shop).Applied.Digest())
			equal(t, "pod after another webhook and a second invocation", pod, again)
		})
	}
}

func TestPutLeavesATemplateWhoseRecordItCannotRead(t *testing.T) {
	tmpl := withRecord(t, `{"format":2}`)
	result := Put(tmpl, setOf(t, `env: [{name: V, value: v}]`), shop)
	equal(t, "skipped", []Skip{{"a", state.InjectedKey + " has format 2, but this Nuwa reads up to 1: upgrade Nuwa"}}, result.Skipped)
	equal(t, "template", withRecord(t, `{"format":2}`), tmpl)
}
