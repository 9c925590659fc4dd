package workload

// The annotations that the Deployment controller keeps on its ReplicaSets.
const (
	// SequenceKey numbers the revisions in the order in which they last ran. The Deployment has it too.
	SequenceKey = "deployment.kubernetes.io/revision"
	// DesiredReplicasKey holds the Deployment's replicas at the set's last resizing, and MaxReplicasKey those and the surge.
	DesiredReplicasKey = "deployment.kubernetes.io/desired-replicas"
	MaxReplicasKey     = "deployment.kubernetes.io/max-replicas"
)
