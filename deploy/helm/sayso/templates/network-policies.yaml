{{- /* Takes a part with its "ingress" rules. */}}
{{- define "sayso.networkPolicy" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "sayso.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "sayso.selector" . | nindent 6 }}
  ingress: {{- toYaml .ingress | nindent 4 }}
  {{- if hasKey . "egress" }}
  egress: {{- toYaml .egress | nindent 4 }}
  policyTypes: [Ingress, Egress]
  {{- else }}
  policyTypes: [Ingress]
  {{- end }}
{{- end }}

{{- /* A list of one rule, or of none: a rule without peers would let everyone in. */}}
{{- define "sayso.admit" }}
{{- if .from }}
- from: {{ toJson .from }}
  ports: [{port: {{ .port }}}]
{{- else }}
[]
{{- end }}
{{- end }}

{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- $release := dict "podSelector" (dict "matchLabels" (include "sayso.release" $ | fromYaml)) }}
{{- $dns := dict "ports" (list (dict "port" 53 "protocol" "UDP") (dict "port" 53)) }}
{{- $trial := dict "to" (list $release) "ports" (list (dict "port" 4222) (dict "port" 6379)) }}
{{- $test := dict "podSelector" (dict "matchLabels" (include "sayso.selector" (dict "root" $ "name" "test") | fromYaml)) }}
{{- $browsers := dict "from" (and .gatewayFrom (append .gatewayFrom $test)) "ports" (list (dict "port" 8080)) }}
{{- $scrapers := .metricsFrom }}

{{- range $name, $key := include "sayso.services" $ | fromYaml }}
{{- $part := dict "root" $ "name" $name }}
{{- $metrics := include "sayso.admit" (dict "from" $scrapers "port" (ternary 9090 8080 (eq $name "gateway"))) | fromYamlArray }}
{{- $_ := set $part "ingress" (ternary (append $metrics $browsers) $metrics (eq $name "gateway")) }}
{{- $egress := (get $.Values $key).egress }}
{{- if kindIs "slice" $egress }}
{{- $_ := set $part "egress" (concat (list $dns $trial) $egress) }}
{{- end }}
{{- include "sayso.networkPolicy" $part }}
{{- end }}

{{- if $.Values.nats.trial.enabled }}
{{- $clients := include "sayso.admit" (dict "from" (prepend .natsFrom $release) "port" 4222) | fromYamlArray }}
{{- $keda := include "sayso.admit" (dict "from" .kedaFrom "port" 8222) | fromYamlArray }}
{{- include "sayso.networkPolicy" (dict "root" $ "name" "nats" "ingress" (concat $clients $keda) "egress" list) }}
{{- end }}

{{- if $.Values.redis.trial.enabled }}
{{- $labels := include "sayso.selector" (dict "root" $ "name" "decorator") | fromYaml }}
{{- $decorator := dict "podSelector" (dict "matchLabels" $labels) }}
{{- $clients := include "sayso.admit" (dict "from" (list $decorator) "port" 6379) | fromYamlArray }}
{{- include "sayso.networkPolicy" (dict "root" $ "name" "redis" "ingress" $clients "egress" list) }}
{{- end }}
{{- end }}
{{- end }}
