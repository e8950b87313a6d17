{{/* What a Sayso container is given. `user` is its NATS user, and it gets no other's secret. */}}

{{- define "sayso.settings" -}}
{{- $all := .root.Values }}
{{- if $all.nats.trial.enabled }}
SAYSO_NATS_URL: nats://{{ include "sayso.name" (dict "root" .root "name" "nats") }}:4222
{{- else }}
SAYSO_NATS_URL: {{ quote $all.nats.url }}
{{- end }}
{{- with include "sayso.natsPasswords" .root }}
SAYSO_NATS_USER: {{ $.user }}
SAYSO_NATS_PASSWORD: {secretKeyRef: {name: {{ quote . }}, key: {{ $.user }}}}
{{- end }}
{{- if $all.nats.credentialsSecret }}
SAYSO_NATS_CREDENTIALS_FILE: /etc/sayso/nats-credentials/{{ .user }}.creds
{{- end }}
{{- if $all.nats.caSecret }}
SAYSO_NATS_CA_FILE: /etc/sayso/nats-ca/ca.crt
{{- end }}
{{- if $all.nats.clientCertificateSecret }}
SAYSO_NATS_CERT_FILE: /etc/sayso/nats-client/tls.crt
SAYSO_NATS_KEY_FILE: /etc/sayso/nats-client/tls.key
{{- end }}

{{- if ne .name "provision" }}
SAYSO_HOST: 0.0.0.0
SAYSO_DRAIN_TIMEOUT: {{ int $all.drainSeconds }}
{{- end }}

{{- if include "sayso.readsManifest" . }}
SAYSO_MANIFEST: /etc/sayso/manifest/manifest
{{- end }}

{{- /* The chat-agent tells the model of links only if the decorator has a source. */}}
{{- if eq .name "chat-agent" }}
{{- with pick ($all.decorator.env | default dict) "SAYSO_SOURCE_ADDRESS" "SAYSO_SOURCE_FOLDER" }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- if eq .name "decorator" }}
SAYSO_DECORATOR_CONCURRENCY: {{ int .values.concurrency }}
{{- if $all.redis.trial.enabled }}
SAYSO_REDIS_URL: redis://{{ include "sayso.name" (dict "root" .root "name" "redis") }}:6379
{{- else if $all.redis.urlSecret }}
SAYSO_REDIS_URL: {secretKeyRef: {name: {{ quote $all.redis.urlSecret }}, key: url}}
{{- else if $all.redis.url }}
SAYSO_REDIS_URL: {{ quote $all.redis.url }}
{{- end }}
{{- end }}

{{- if eq .name "gateway" }}
{{- /* A gateway refuses files at the size at which the chat-agent refuses turns. */}}
{{- with pick ($all.chatAgent.env | default dict) "SAYSO_STORE_SOFT_LIMIT" }}
{{ toYaml . }}
{{- end }}
SAYSO_ALLOWED_ORIGINS: {{ join "," .values.allowedOrigins | quote }}
SAYSO_TICKET_ISSUER: {{ quote .values.tickets.issuer }}
{{- with .values.tickets.jwksUrl }}
SAYSO_TICKET_JWKS_URL: {{ quote . }}
{{- end }}
{{- with .values.tickets.secret }}
SAYSO_TICKET_SECRET: {secretKeyRef: {name: {{ quote . }}, key: secret}}
{{- end }}
{{- end }}
{{- end }}

{{- define "sayso.readsManifest" -}}
{{ if has .name (list "chat-agent" "proposal-validator") }}yes{{ end }}
{{- end }}

{{/* References come first, so that a plain value can use them as $(NAME). */}}
{{- define "sayso.env" -}}
{{- $env := include "sayso.settings" . | fromYaml }}
{{- range list (ternary dict .root.Values.env (eq .name "provision")) .values.env }}
{{- range $name, $value := . }}{{ $_ := set $env $name $value }}{{ end }}
{{- end }}
{{- $references := list }}
{{- $plain := list }}
{{- range $name, $value := $env }}
{{- if kindIs "map" $value }}
{{- $references = append $references (dict "name" $name "valueFrom" $value) }}
{{- else if kindIs "string" $value }}
{{- $plain = append $plain (dict "name" $name "value" $value) }}
{{- else if not (kindIs "invalid" $value) }}
{{- /* `quote` would write a million as 1e+06. */}}
{{- $plain = append $plain (dict "name" $name "value" (toJson $value)) }}
{{- end }}
{{- end }}
{{- toYaml (concat $references $plain) }}
{{- end }}

{{/* Each is mounted at /etc/sayso/NAME. */}}
{{- define "sayso.files" -}}
{{- $all := .root.Values }}
{{- if include "sayso.readsManifest" . }}
- name: manifest
  configMap: {name: {{ include "sayso.name" (dict "root" .root "name" "manifest") }}}
{{- end }}
{{- with $all.nats.credentialsSecret }}
- name: nats-credentials
  secret: {secretName: {{ quote . }}, items: [{key: {{ $.user }}.creds, path: {{ $.user }}.creds}]}
{{- end }}
{{- with $all.nats.caSecret }}
- name: nats-ca
  secret: {secretName: {{ quote . }}, items: [{key: ca.crt, path: ca.crt}]}
{{- end }}
{{- with $all.nats.clientCertificateSecret }}
- name: nats-client
  secret: {secretName: {{ quote . }}}
{{- end }}
{{- with and (eq .name "decorator") $all.redis.caSecret }}
- name: redis-ca
  secret: {secretName: {{ quote . }}, items: [{key: ca.crt, path: ca.crt}]}
{{- end }}
{{- end }}

{{- define "sayso.volumes" -}}
{{ toYaml (concat (include "sayso.files" . | fromYamlArray) (.values.volumes | default list) | default list) }}
{{- end }}

{{- define "sayso.volumeMounts" -}}
{{- $mounts := .values.volumeMounts | default list }}
{{- range include "sayso.files" . | fromYamlArray }}
{{- $mounts = append $mounts (dict "name" .name "mountPath" (print "/etc/sayso/" .name) "readOnly" true) }}
{{- end }}
{{- toYaml $mounts }}
{{- end }}
