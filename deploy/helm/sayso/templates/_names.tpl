{{/* Most templates take a part: (dict "root" $ "name" "gateway"), often with its "values". */}}

{{/* The services' names, and their keys in the values. */}}
{{- define "sayso.services" -}}
chat-agent: chatAgent
proposal-validator: proposalValidator
decorator: decorator
gateway: gateway
{{- end }}

{{/* The prefix leaves room for the longest part, and for what Kubernetes appends to a name. */}}
{{- define "sayso.name" -}}
{{- $release := .root.Release.Name | replace "." "-" }}
{{- $prefix := ternary $release (print "sayso-" $release) (hasPrefix "sayso" $release) }}
{{- if gt (len $prefix) 40 }}
{{- $prefix = print (trunc 33 $prefix) "-" (sha256sum $prefix | trunc 6) }}
{{- end }}
{{- print $prefix "-" .name }}
{{- end }}

{{- define "sayso.release" -}}
app.kubernetes.io/name: sayso
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "sayso.selector" -}}
{{ include "sayso.release" .root }}
app.kubernetes.io/component: {{ .name }}
{{- end }}

{{- define "sayso.metadata" -}}
name: {{ include "sayso.name" . }}{{ .suffix }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "sayso.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}

{{- define "sayso.manifestSuffix" -}}
-{{ sha256sum .Values.manifest | trunc 10 }}
{{- end }}

{{- define "sayso.natsPasswords" -}}
{{- if .Values.nats.passwordsSecret }}
{{- .Values.nats.passwordsSecret }}
{{- else if .Values.nats.trial.enabled }}
{{- include "sayso.name" (dict "root" . "name" "nats") }}
{{- end }}
{{- end }}

{{- define "sayso.natsUsers" -}}
[chat-agent, proposal-validator, decorator, gateway, operator, subscriber]
{{- end }}
