{{- with .Values.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "sayso.metadata" (dict "root" $ "name" "metrics") | nindent 2 }}
    {{- with .labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "sayso.release" $ | nindent 6 }}
  endpoints:
    - {port: metrics, path: /metrics, interval: {{ quote .interval }}}
{{- end }}
{{- end }}
