package cli

import (
	"strings"
	"testing"
)

func TestPreviewWarnsOfStorage(t *testing.T) {
	const (
		ledger = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: ledger, annotations: {nuwa.io/storage: binpack}}, spec: {
  selector: {matchLabels: {app: ledger}}, volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast}}],
  template: {metadata: {labels: {app: ledger}}, spec: {
    containers: [{name: db, image: db}], volumes: [{name: log, persistentVolumeClaim: {claimName: log}}]}}}}`
		node     = `{apiVersion: v1, kind: Node, metadata: {name: a}}`
		class    = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: carina.storage.io, volumeBindingMode: WaitForFirstConsumer}`
		capacity = `{apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: a, namespace: csi}, storageClassName: fast, nodeTopology: {}, capacity: 1Ti}`
		carina   = `{apiVersion: carina.storage.io/v1beta1, kind: NodeStorageResource, metadata: {name: a}, status: {allocatable: {carina.storage.io/carina-vg-ssd: "100"}}}`
		claim    = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: log}, spec: {storageClassName: slow}}`
	)
	for name, c := range map[string]struct {
		beside []string
		want   string
	}{
		"no class":                     {[]string{node}, ""},
		"no node":                      {[]string{class}, ""},
		"no capacity":                  {[]string{node, class}, "StorageClass fast has no capacity source"},
		"a CSI driver's capacity":      {[]string{node, class, capacity}, ""},
		"Carina's capacity":            {[]string{node, class, carina}, ""},
		"immediate binding":            {[]string{node, edit(class, "WaitForFirstConsumer", "Immediate")}, "StorageClass fast has Immediate binding"},
		"a claim of an unknown class":  {[]string{node, class, capacity, claim}, "StorageClass slow does not exist"},
		"a claim of another namespace": {[]string{node, class, capacity, edit(claim, "name: log", "name: log, namespace: b")}, ""},
		"an unreadable capacity":       {[]string{edit(capacity, "1Ti", "much")}, "is left out: not a valid CSIStorageCapacity"},
	} {
		t.Run(name, func(t *testing.T) {
			got := run(t, "---\n"+strings.Join(append(c.beside, ledger), "\n---\n"), "preview", "-f", "-", "-n", "retail")
			equal(t, 0, got.code)
			if contains(t, got.errOut, c.want); c.want == "" {
				equal(t, "", got.errOut)
			}
		})
	}
}
