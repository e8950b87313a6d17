{{- /* `helm test`: the doctor checks NATS, and has one short conversation through the gateway. */}}
{{- $gateway := include "sayso.name" (dict "root" . "name" "gateway") }}
{{- $args := list "doctor" "--gateway" (printf "ws://%s:8080/ws" $gateway) }}
{{- /* `helm upgrade --reuse-values` from a chart without `cli` leaves it out. */}}
{{- $values := .Values.cli | default .Values.provision }}
{{- $part := dict "root" . "name" "test" "user" "operator" "values" $values "args" $args }}
{{- $pod := include "sayso.commandPod" $part | fromYaml }}
{{- $hook := dict "annotations" (dict "helm.sh/hook" "test") }}
apiVersion: v1
kind: Pod
metadata: {{- merge (include "sayso.metadata" $part | fromYaml) $hook $pod.metadata | toYaml | nindent 2 }}
spec: {{- toYaml $pod.spec | nindent 2 }}
