apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {{- include "nuwa.webhookMetadata" . | nindent 2 }}
webhooks:
  - name: injectors.nuwa.io
    {{- include "nuwa.webhook" (dict "root" . "path" "/validate/injectors" "failurePolicy" "Fail") | nindent 4 }}
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [nuwa.nip.io], apiVersions: [v1], resources: [injectors], scope: Namespaced}
    matchConditions: {{- include "nuwa.notDeleted" . | nindent 6 }}

  # Makes the Deployment controller wait a moment where it would remove the wrong pods: when the shares have just
  # changed, when a held Deployment is scaled to one, when it takes held pods for broken, and when a blue-green
  # Service has yet to leave them.
  - name: replicasets.nuwa.io
    {{- include "nuwa.webhook" (dict "root" . "path" "/validate/replicasets" "failurePolicy" "Ignore") | nindent 4 }}
    rules:
      - {operations: [UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [replicasets], scope: Namespaced}
    matchConditions:
      {{- include "nuwa.notDeleted" . | nindent 6 }}
      - name: shrinks
        expression: "object.spec.?replicas.orValue(1) < oldObject.spec.?replicas.orValue(1)"
      - name: not-by-nuwa
        expression: "request.userInfo.username != 'system:serviceaccount:{{ .Release.Namespace }}:nuwa'"
      - name: recorded
        expression: "object.metadata.?annotations[?'nuwa.io/record'].hasValue() || object.metadata.?labels[?'nuwa.io/resized'].hasValue()"
