{{- with .Values.ingress }}
{{- if .enabled }}
{{- $part := dict "root" $ "name" "gateway" }}
{{- /* The gateway pings every 20 s, which is inside the idle timeout of most other proxies. */}}
{{- $streaming := dict
  "nginx.ingress.kubernetes.io/proxy-read-timeout" "3600"
  "nginx.ingress.kubernetes.io/proxy-send-timeout" "3600"
  "nginx.ingress.kubernetes.io/proxy-buffering" "off"
}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "sayso.metadata" $part | nindent 2 }}
  annotations: {{- merge dict .annotations $streaming | toYaml | nindent 4 }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - {hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }}}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        {{- /* Not /, because the same port serves the probes. */}}
        paths:
          {{- range list "/ws" "/ag-ui" "/sayso.js" "/sayso-query.js" }}
          - path: {{ . }}
            {{- /* ingress-nginx refuses a dot in an Exact path. */}}
            pathType: {{ ternary "ImplementationSpecific" "Exact" (contains "." .) }}
            backend:
              service: {name: {{ include "sayso.name" $part }}, port: {name: http}}
          {{- end }}
{{- end }}
{{- end }}
