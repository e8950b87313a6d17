{{- with .Values.backup }}
{{- if .enabled }}
{{- /* It runs on the node of the cli pod, so that both can mount a ReadWriteOnce volume. */}}
{{- $cli := include "sayso.selector" (dict "root" $ "name" "cli") | fromYaml }}
{{- $beside := dict "labelSelector" (dict "matchLabels" $cli) "topologyKey" "kubernetes.io/hostname" }}
{{- $affinity := dict "podAffinity" (dict "requiredDuringSchedulingIgnoredDuringExecution" (list $beside)) }}
{{- $values := set (deepCopy $.Values.cli) "affinity" $affinity }}
{{- $args := list "backup" "/backups" "--keep" (int .keep | toString) }}
{{- $part := dict "root" $ "name" "backup" "user" "operator" "values" $values "args" $args }}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "sayso.metadata" $part | nindent 2 }}
spec:
  schedule: {{ quote .schedule }}
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        {{- include "sayso.commandPod" $part | nindent 8 }}
{{- end }}
{{- end }}
