{{- /* An idle pod with the operator's settings: kubectl exec deploy/sayso-cli -- sayso dlq list */}}
{{- if (.Values.cli).enabled }}
{{- $part := dict "root" . "name" "cli" "user" "operator" "values" .Values.cli "command" (list "sleep" "infinity") }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "sayso.metadata" $part | nindent 2 }}
spec:
  {{- /* A new pod on another node could not mount the backups while the old one has them. */}}
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "sayso.selector" $part | nindent 6 }}
  template:
    {{- include "sayso.commandPod" $part | nindent 4 }}
      {{- /* As a container's first process, `sleep` ignores SIGTERM. */}}
      terminationGracePeriodSeconds: 1
{{- end }}
