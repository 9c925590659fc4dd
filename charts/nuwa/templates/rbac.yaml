apiVersion: v1
kind: ServiceAccount
metadata:
  name: nuwa
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "nuwa.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nuwa
  labels: {{- include "nuwa.labels" . | nindent 4 }}
rules:
  # Workloads and their pods.
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets]
    verbs: [get, list, watch, patch]
  - apiGroups: [apps]
    resources: [statefulsets/status]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [list]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, patch, delete]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [nodes, namespaces]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # Services.
  - apiGroups: [""]
    resources: [services]
    verbs: [list, watch, create, update, patch, delete]
  # Injection.
  - apiGroups: [nuwa.nip.io]
    resources: [injectors]
    verbs: [list, watch, patch]
  - apiGroups: [nuwa.nip.io]
    resources: [injectors/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [resourcequotas, limitranges]
    verbs: [list, watch]
  # Storage.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csistoragecapacities]
    verbs: [list, watch]
  - apiGroups: [carina.storage.io]
    resources: [nodestorageresources]
    verbs: [list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [nodestorageresources.carina.storage.io]
    verbs: [list, watch]
  # Making a workload the owner of a Service or an Injector, where OwnerReferencesPermissionEnforcement is on.
  - apiGroups: [apps]
    resources: [deployments/finalizers, statefulsets/finalizers, daemonsets/finalizers]
    verbs: [update]
  - apiGroups: [nuwa.nip.io]
    resources: [injectors]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nuwa
  labels: {{- include "nuwa.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nuwa}
subjects:
  - {kind: ServiceAccount, name: nuwa, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nuwa
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "nuwa.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [nuwa]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nuwa
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "nuwa.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nuwa}
subjects:
  - {kind: ServiceAccount, name: nuwa, namespace: {{ .Release.Namespace | quote }}}
