{{- /* The new image reads the new manifest first, so that a bad one stops the release unchanged. */}}
{{- $check := dict "root" . "name" "check-manifest" "values" (omit .Values.provision "env") }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "sayso.metadata" $check | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  template:
    {{- include "sayso.commandPod" (set $check "args" (list "manifest" "check" "$(SAYSO_MANIFEST)")) | nindent 4 }}
---
{{- /*
Against your own NATS this is a hook, so that the streams and consumers exist before any pod or
ScaledObject does, and a failure stops the release. The trial NATS is itself part of the release:
a hook before it would wait for NATS, and one after it would deadlock with --wait, since no service
is ready without its consumer. So there it is an ordinary Job, and a new one for each revision.
*/}}
{{- $trial := .Values.nats.trial.enabled }}
{{- $suffix := ternary (print "-" .Release.Revision) "" $trial }}
{{- $provision := dict "root" . "name" "provision" "suffix" $suffix "user" "operator" "values" .Values.provision }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "sayso.metadata" $provision | nindent 2 }}
  {{- if not $trial }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-rollback
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
  {{- end }}
spec:
  backoffLimit: {{ ternary 10 1 $trial }}
  template:
    {{- include "sayso.commandPod" (set $provision "args" (list "provision" "--wait" "60")) | nindent 4 }}
