{{/* What every pod shares: the `restricted` Pod Security level, and no way in to the cluster. */}}
{{- define "sayso.pod" -}}
automountServiceAccountToken: false
{{- /* A Service named sayso would otherwise set SAYSO_PORT to tcp://... */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
  {{- with .root.Values.podSecurityContext }}{{ toYaml . | nindent 2 }}{{ end }}
{{- with .root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with pick .values "nodeSelector" "tolerations" "affinity" }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "sayso.container" -}}
name: {{ .name }}
resources: {{- toYaml .values.resources | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "sayso.image" -}}
image: {{ print .Values.image.repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{- define "sayso.podLabels" -}}
{{ toYaml (merge (include "sayso.selector" . | fromYaml) .values.podLabels) }}
{{- end }}

{{/* A pod that is no service. It runs `sayso` once with the part's "args", or keeps "command" up. */}}
{{- define "sayso.commandPod" -}}
metadata:
  labels: {{- include "sayso.podLabels" . | nindent 4 }}
  annotations: {{- toYaml .values.podAnnotations | nindent 4 }}
spec:
  {{- include "sayso.pod" . | nindent 2 }}
  restartPolicy: {{ if .command }}Always{{ else }}Never{{ end }}
  containers:
    - {{- include "sayso.container" . | nindent 6 }}
      {{- include "sayso.image" .root | nindent 6 }}
      {{- pick . "command" "args" | toYaml | nindent 6 }}
      env: {{- include "sayso.env" . | nindent 8 }}
      volumeMounts: {{- include "sayso.volumeMounts" . | nindent 8 }}
  volumes: {{- include "sayso.volumes" . | nindent 4 }}
{{- end }}

{{/* A service's values, with a request for CPU if they leave it open. */}}
{{- define "sayso.serviceValues" -}}
{{- $values := deepCopy .values }}
{{- $usual := ternary "100m" "250m" (eq .name "proposal-validator") }}
{{- /* A trial must be able to roll on a small node. An autoscaler's target is a share of this. */}}
{{- $isSmall := and .root.Values.nats.trial.enabled (not $values.autoscaling.enabled) }}
{{- with ($values.resources).requests }}
{{- $_ := set . "cpu" (.cpu | default (ternary "50m" $usual $isSmall)) }}
{{- end }}
{{- toYaml $values }}
{{- end }}

{{- define "sayso.probes" -}}
startup: {httpGet: {path: /healthz, port: http}, periodSeconds: 1, failureThreshold: 120}
readiness: {httpGet: {path: /readyz, port: http}, periodSeconds: 3, timeoutSeconds: 3}
liveness: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5}
{{- end }}
