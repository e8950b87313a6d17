{{- /*
Each manifest has a ConfigMap of its own, which never changes. It is a hook, so that it exists for
the check that comes before an upgrade, and so that Helm leaves it in place for the older pods.
*/}}
{{- with .Values.manifest }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "sayso.metadata" (dict "root" $ "name" "manifest" "suffix" (include "sayso.manifestSuffix" $)) | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-rollback
    helm.sh/hook-weight: "-2"
immutable: true
{{- /* As bytes, so that the services read the very file that `sayso manifest check` read. */}}
binaryData:
  manifest: {{ b64enc . | quote }}
{{- end }}
