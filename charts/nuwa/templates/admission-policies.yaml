# RBAC cannot grant "every namespace but these", so this policy takes the excluded ones back.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nuwa-excluded-namespaces
  labels: {{- include "nuwa.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values: {{ include "nuwa.excludedNamespaces" . }}
    resourceRules:
      - operations: [CREATE, UPDATE, DELETE]
        apiGroups: ["", apps, nuwa.nip.io]
        apiVersions: ["*"]
        resources: ["*/*"]
        scope: Namespaced
  matchConditions:
    - name: written-by-nuwa
      expression: "request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:nuwa'"
  validations:
    - expression: "request.resource.resource == 'events' && request.namespace == '{{ .Release.Namespace }}'"
      message: Nuwa may not write in an excluded namespace
      reason: Forbidden
---
# Nuwa makes the Service with its own rights, which must not exceed those of whoever asked for it. The bypass label
# is no exception, since it could be removed afterwards.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nuwa-service-permission
  labels: {{- include "nuwa.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      {{- include "nuwa.workloadRule" . | nindent 6 }}
      # A status write can change annotations too.
      - operations: [UPDATE]
        apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments/status, statefulsets/status, daemonsets/status]
        scope: Namespaced
  matchConditions:
    - name: sets-service
      expression: |-
        object.metadata.?annotations[?'nuwa.io/service'].hasValue() && (oldObject == null ||
        oldObject.metadata.?annotations[?'nuwa.io/service'] != object.metadata.?annotations[?'nuwa.io/service'])
  validations:
    - expression: "authorizer.group('').resource('services').namespace(request.namespace).check('create').allowed()"
      message: "nuwa.io/service: setting it needs permission to create Services in this namespace"
      reason: Forbidden
{{- /* RBAC cannot grant single fields, so these take back those that would let Nuwa's token run code or divert traffic. */}}
{{- $limits := .Files.Get "own-writes.yaml" | fromYaml }}
{{- range $name, $limit := $limits }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "nuwa.labels" $ | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules: {{- toYaml $limit.resourceRules | nindent 6 }}
  {{- /* The API server converts both objects anew for each phase of a policy, so a good write must not match. */}}
  {{- $rules := list }}
  {{- range $limit.validations }}{{ $rules = append $rules (printf "(%s)" .expression) }}{{ end }}
  matchConditions:
    - name: bad-write-by-nuwa
      expression: {{ printf "request.userInfo.username == 'system:serviceaccount:%s:nuwa' && !(%s)" $.Release.Namespace (join " && " $rules) | toJson }}
  validations: {{- toYaml $limit.validations | nindent 4 }}
{{- end }}
{{- range concat (list "nuwa-excluded-namespaces" "nuwa-service-permission") (keys $limits | sortAlpha) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ . }}
  labels: {{- include "nuwa.labels" $ | nindent 4 }}
spec:
  policyName: {{ . }}
  validationActions: [Deny]
{{- end }}
