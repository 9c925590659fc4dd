package cli

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"nuwa.io/nuwa/internal/manifest"
	"nuwa.io/nuwa/pkg/mutate"
	"nuwa.io/nuwa/pkg/placement/storage"
)

// storageInput is the objects of a preview from which the warnings about nuwa.io/storage follow.
type storageInput struct {
	cluster storage.Cluster
	claims  map[string][]*corev1.PersistentVolumeClaim // by namespace
}

// addStorage takes in an object that describes storage, and passes over any other.
func (in *previewInput) addStorage(o manifest.Object) (warnings []string) {
	var err error
	switch s := &in.storage; schema.FromAPIVersionAndKind(o.APIVersion, o.Kind) {
	case storagev1.SchemeGroupVersion.WithKind("StorageClass"):
		s.cluster.Classes, err = appendDecoded(s.cluster.Classes, o)
	case storagev1.SchemeGroupVersion.WithKind("CSIStorageCapacity"):
		s.cluster.Capacities, err = appendDecoded(s.cluster.Capacities, o)
	case storage.CarinaResource.GroupVersion().WithKind("NodeStorageResource"):
		s.cluster.Carina, err = appendDecoded(s.cluster.Carina, o)
	case corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"):
		if s.claims == nil {
			s.claims = map[string][]*corev1.PersistentVolumeClaim{}
		}
		s.claims[in.namespaceOf(o)], err = appendDecoded(s.claims[in.namespaceOf(o)], o)
	}
	if err != nil {
		return []string{"is left out: " + err.Error()}
	}
	return nil
}

func appendDecoded[T any](items []*T, o manifest.Object) ([]*T, error) {
	item := new(T)
	if _, err := decode(o, item); err != nil {
		return items, err
	}
	return append(items, item), nil
}

// storageView is false unless the input has both Nodes and StorageClasses. A chart may bring a class of its own, but
// without the nodes nothing would seem to have a capacity source.
func (in *previewInput) storageView(namespace string) (mutate.StorageView, bool) {
	view := mutate.StorageView{Cluster: in.storage.cluster, Claim: func(name string) (last *corev1.PersistentVolumeClaim) {
		for _, claim := range in.storage.claims[namespace] {
			if claim.Name == name {
				last = claim
			}
		}
		return last
	}}
	view.Cluster.Nodes = in.nodes
	return view, len(in.nodes) > 0 && len(view.Cluster.Classes) > 0
}
