package cli

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"gomodules.xyz/jsonpatch/v2"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"nuwa.io/nuwa/pkg/mutate"
	"nuwa.io/nuwa/pkg/policy"
)

const (
	examples = "../../examples"
	shop     = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  annotations:
    nuwa.io/strategy: Beta
    nuwa.io/coordinates: "[{zone: A, replicas: 2}, {zone: B, replicas: 1}]"
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: web, image: web}]}
`
	logs = `---
apiVersion: nuwa.nip.io/v1
kind: Injector
metadata: {name: logs}
spec:
  selector: {matchLabels: {app: shop}}
  postContainers: [{name: tail, image: tail}]
`
)

func edit(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func TestPreviewOfTheExamples(t *testing.T) {
	got := run(t, "", "preview", "-f", examples)
	equal(t, 0, got.code)
	golden(t, "preview", got.errOut+got.out)
}

func TestPreviewOfADaemonSetGuessesNoNodes(t *testing.T) {
	got := run(t, edit(shop, "Deployment", "DaemonSet", ", replicas: 2", "", ", replicas: 1", ""), "preview", "-f", "-")
	contains(t, got.out, "add Nodes to the")
	equal(t, false, strings.Contains(got.out, "LOCATION"))
}

func TestPreviewMakesNoConnection(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.Start()
	defer server.Close()
	equal(t, 0, run(t, shop, "preview", "-f", "-", "--server", server.URL).code)
	equal(t, 0, connections.Load())
	if run(t, shop, "preview", "-f", "-", "--server", server.URL, "--live"); connections.Load() == 0 {
		t.Error("--live made no connection either, so this test shows nothing")
	}
}

func TestALivePreviewKeepsTheClustersWarnings(t *testing.T) {
	const ofStorage, ofInjector = "StorageClass fast does not exist", "Injector logs skipped"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.Method == http.MethodPost:
			w.Header()["Warning"] = []string{`299 - "` + ofStorage + `"`, `299 - "` + ofInjector + `"`}
			written, _ := io.ReadAll(r.Body)
			_, _ = w.Write(written)
		case strings.HasSuffix(r.URL.Path, "/nodes"):
			_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "NodeList"}`)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer server.Close()
	plain := edit(shop, "nuwa.io/", "example.com/")
	for name, c := range map[string]struct {
		input        string
		sameInjector bool
	}{
		"the cluster's Injectors":  {plain, true},
		"an Injector in the input": {plain + logs, false},
	} {
		t.Run(name, func(t *testing.T) {
			got := run(t, c.input, "preview", "-f", "-", "--server", server.URL, "--live")
			equal(t, 0, got.code)
			contains(t, got.errOut, ofStorage)
			equal(t, c.sameInjector, strings.Contains(got.errOut, ofInjector))
		})
	}
}

func TestPreviewOutputsAgree(t *testing.T) {
	input := edit(shop, "spec:\n  selector", "spec:\n  newField: 9007199254740993\n  selector")
	output := func(f string) []byte { return []byte(run(t, input+logs, "preview", "-f", "-", "-o", f).out) }
	var fromJSON, fromYAML list[appsv1.Deployment]
	var patch []jsonpatch.Operation
	var patched appsv1.Deployment
	written, err := yaml.YAMLToJSON([]byte(input))
	must(t, err, json.Unmarshal(output("json"), &fromJSON), yaml.Unmarshal(output("yaml"), &fromYAML), json.Unmarshal(output("patch"), &patch))
	raw, err := applyPatch(written, patch)
	must(t, err, json.Unmarshal(raw, &patched))
	equal(t, listOf([]appsv1.Deployment{patched}), fromJSON)
	equal(t, fromJSON, fromYAML)
	equal(t, 3, *patched.Spec.Replicas)
	equal(t, "tail", patched.Spec.Template.Spec.Containers[1].Name)
	contains(t, string(output("yaml")), "newField: 9007199254740993")
	equal(t, "[]\n", run(t, shop, "preview", "-f", "-", "-o", "patch", "-n", "kube-system").out)
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestPreviewRefusesInTheWebhooksWords(t *testing.T) {
	bad := edit(shop, "replicas: 1", "replica: 1", "Beta", "Gamma")
	raw, err := yaml.YAMLToJSON([]byte(bad))
	must(t, err)
	_, refusal := mutate.Workload(mutate.Request{Kind: policy.Deployment, Object: raw}, mutate.Environment{})
	input := edit(shop, "name: shop", "name: sound") + "---\n" + bad
	want := "error: standard input, document 2: deployment/shop: " + refusal.Error() + "\n"
	for format, prints := range map[string]bool{"--recursive": true, "-ojson": false, "-opatch": false} {
		got := run(t, input, "preview", "-f", "-", format)
		equal(t, 1, got.code)
		equal(t, prints, got.out != "")
		contains(t, got.errOut, want)
	}
}

func TestPreviewReadsWhatPeopleWrite(t *testing.T) {
	want := run(t, shop, "preview", "-f", "-").out
	asJSON, err := yaml.YAMLToJSON([]byte(shop))
	must(t, err)
	for name, input := range map[string]string{
		"BOM and CRLF":    "\ufeff" + edit(shop, "\n", "\r\n"),
		"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(shop, ""), "\x00") + "\x00",
		"other documents": "---\n# nothing\n---\n{apiVersion: apps.kruise.io/v1, kind: StatefulSet}\n---\n" + shop + "---\n",
		"List":            `{"apiVersion": "v1", "kind": "List", "items": [` + string(asJSON) + "]}",
		"case and quotes": edit(shop, "Beta", "' bETA '", "replicas: 2", "replicas: '2'"),
	} {
		t.Run(name, func(t *testing.T) { equal(t, want, run(t, input, "preview", "-f", "-").out) })
	}
}

func TestPreviewSays(t *testing.T) {
	staged := edit(shop, `nuwa.io/coordinates: "[{zone: A, replicas: 2}, {zone: B, replicas: 1}]"`, "")
	for _, c := range []struct {
		name, input, flag string
		code              int
		want              string
	}{
		{"strategy alone", staged, "", 0, "opting in a running one restarts no pod"},
		{"strategy and an Injector", staged + logs, "", 0, "opting in a running one restarts its pods"},
		{"an Injector that waits", staged + logs + "  updatePolicy: OnNextChange", "", 0, "opting in a running one restarts no pod"},
		{"a full first rollout", edit(shop, "    nuwa.io/strategy", "    nuwa.io/first-rollout: full\n    nuwa.io/strategy"), "", 0, "pods\nUpdates   Alpha 1 → Beta 2 (waits)"},
		{"spread with no nodes", edit(staged, "strategy: Beta", "spread: Zone"), "", 0, "add Nodes to the input"},
		{"an export", edit(shop, "{labels: {", "{labels: {nuwa.io/managed: gated, "), "", 0, "the one that it was exported from"},
		{"kube-system", edit(shop, "Beta", "Gamma"), "-nkube-system", 0, "have no effect: workloads in kube-system are never intercepted"},
		{"bypass", edit(shop, "name: shop", "name: shop\n  labels: {nuwa.io/bypass: 'true'}"), "", 0, "leaves it alone: it has the label nuwa.io/bypass"},
		{"an Injector of another namespace", shop + edit(logs, "name: logs", "name: logs, namespace: b"), "", 0, "injector/logs in b is valid, and selects no workload"},
		{"a repeated workload", shop + "---\n" + shop, "", 0, "document 2: deployment/shop: replaces the one in standard input, document 1"},
		{"annotations on a Job", shop + "---\n" + edit(shop, "apps/v1", "batch/v1", "Deployment", "Job"), "", 0, "job/shop: nuwa.io/coordinates has no effect here"},
		{"a misspelt field", edit(shop, "containers", "container"), "", 0, `unknown field "spec.template.spec.container"`},
		{"a label in another case", edit(shop, "zone: A", "zone: a"), "-f" + examples + "/nodes.yaml", 0, `case matters, and the nodes have "A"`},
		{"escapes in an image", shop + edit(logs, "image: tail", `image: "\e]0;x\a\u009b"`), "", 0, `tail (\x1b]0;x\a\u009b)`},
		{"escapes in JSON", edit(shop, "image: web", `image: "\u009b"`), "-ojson", 0, `"\u009b"`},
		{"escapes in YAML", edit(shop, "image: web", `image: "\u009b"`), "-oyaml", 0, `"\x9B"`},
		{"escapes in a name", edit(shop, "name: shop", `name: "\e[2J"`), "", 1, `deployment/\x1b[2J: metadata.name: must be`},
		{"no name", edit(shop, "name: shop", ""), "", 1, "metadata.name: is missing"},
		{"an annotation on the template", edit(shop, "{labels:", "{annotations: {nuwa.io/soak: 1m}, labels:"), "", 1, "nuwa.io/soak"},
		{"a duplicate key", shop + "kind: Deployment", "", 1, `standard input, document 1: line 13: duplicate key "kind"`},
		{"a misspelt kind", shop + edit(logs, "Injector", "Injecter"), "", 1, `nuwa.nip.io/v1 has no kind "Injecter"`},
		{"a retired version", edit(shop, "apps/v1", "extensions/v1beta1"), "", 1, "write apiVersion: apps/v1 and kind: Deployment"},
		{"another namespace", edit(shop, "name: shop", "name: shop\n  namespace: a"), "-nb", 1, "is in namespace a, but --namespace says b"},
		{"an invalid Injector", edit(logs, "selector", "selecter"), "", 1, `unknown field "spec.selecter"; spec.selector: Required`},
		{"a Water", "{apiVersion: nuwa.nip.io/v1, kind: Water}", "", 1, "kubectl nuwa convert"},
		{"nothing", "", "", 1, "holds no Deployment"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := run(t, c.input, strings.Fields("preview -f - "+c.flag)...)
			equal(t, c.code, got.code)
			contains(t, got.errOut+got.out, c.want)
		})
	}
}
