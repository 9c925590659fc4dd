// Package state defines what Nuwa records on workloads, pod templates and pods. Every record carries Format.
package state

import (
	"crypto/sha256"
	"encoding/hex"
)

// Format is the version of the stored records. A release reads every format up to its own.
const Format = 1

// FieldManager is the field manager of every write by Nuwa. Flux reverts managers whose name starts with "kubectl".
const FieldManager = "nuwa"

// On a workload's own metadata.
const (
	StatusKey = "nuwa.io/status"
	RecordKey = "nuwa.io/record"
	// RefreshKey is the controller's request to resolve Injectors anew. inject.Request gives its value, and the
	// webhook consumes it.
	RefreshKey = "nuwa.io/refresh"
	// BypassLabel, set to "true", makes the API server skip the webhook and the controller leave the workload alone.
	BypassLabel = "nuwa.io/bypass"
	// ResizedLabel brings a ReplicaSet that has no record, being from before the opt-in, before the webhook.
	ResizedLabel = "nuwa.io/resized"
)

// On a pod template, and so on its pods.
const (
	RevisionKey = "nuwa.io/revision"
	AffinityKey = "nuwa.io/affinity"
	InjectedKey = "nuwa.io/injected"

	// ManagedLabel selects the pods that Nuwa caches. Only those marked Gated reach the pod webhook.
	ManagedLabel = "nuwa.io/managed"
	Gated        = "gated"
	Injected     = "injected"
)

// On a pod.
const (
	Gate       = "nuwa.io/placement"
	ZoneLabel  = "nuwa.io/zone"
	RackLabel  = "nuwa.io/rack"
	HostLabel  = "nuwa.io/host"
	GroupLabel = "nuwa.io/group"
	// ReservedKey is the annotation that holds the node and the storage reserved for the pod.
	ReservedKey = "nuwa.io/reserved"
)

// Digest is the short hash that names revisions and seals records.
func Digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write([]byte(part))
		h.Write([]byte{0})
	}
	return hex.EncodeToString(h.Sum(nil)[:5])
}
