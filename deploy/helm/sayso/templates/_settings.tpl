{{/* What a Sayso container is given. `user` is its NATS user, and it gets no other's secret. */}}

{{- define "sayso.settings" -}}
{{- $all := .root.Values }}
{{- if .user }}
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
{{- end }}

{{- if include "sayso.isService" . }}
SAYSO_HOST: 0.0.0.0
SAYSO_DRAIN_TIMEOUT: {{ int $all.drainSeconds }}
{{- end }}

{{- if include "sayso.readsManifest" . }}
SAYSO_MANIFEST: {{ $all.manifestPath | default "/etc/sayso/manifest/manifest" | quote }}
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
{{- /* Anyone may reach port 8080, and a network policy can tell only ports apart. */}}
SAYSO_METRICS_PORT: 9090
{{- end }}

{{- if has .name (list "gateway" "test" "cli") }}
SAYSO_TICKET_ISSUER: {{ quote $all.gateway.tickets.issuer }}
{{- end }}
{{- if has .name (list "gateway" "test") }}
SAYSO_ALLOWED_ORIGINS: {{ join "," $all.gateway.allowedOrigins | quote }}
{{- with $all.gateway.tickets.jwksUrl }}
SAYSO_TICKET_JWKS_URL: {{ quote . }}
{{- end }}
{{- with $all.gateway.tickets.secret }}
SAYSO_TICKET_SECRET: {secretKeyRef: {name: {{ quote . }}, key: secret}}
SAYSO_TICKET_PREVIOUS_SECRET: {secretKeyRef: {name: {{ quote . }}, key: previous, optional: true}}
{{- end }}
{{- end }}
{{- end }}

{{- define "sayso.isService" -}}
{{ if hasKey (include "sayso.services" . | fromYaml) .name }}yes{{ end }}
{{- end }}

{{- define "sayso.readsManifest" -}}
{{ if has .name (list "chat-agent" "proposal-validator" "check-manifest") }}yes{{ end }}
{{- end }}

{{/* References come first, so that a plain value can use them as $(NAME). */}}
{{- define "sayso.env" -}}
{{- $env := include "sayso.settings" . | fromYaml }}
{{- $shared := dict }}
{{- if include "sayso.isService" . }}{{ $shared = .root.Values.env }}{{ end }}
{{- /* A restore, and the doctor, must know how the streams are meant to be set. */}}
{{- if eq (.user | default "") "operator" }}{{ $shared = .root.Values.provision.env }}{{ end }}
{{- range list $shared .values.env }}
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
{{- if and $all.manifest (include "sayso.readsManifest" .) }}
- name: manifest
  configMap:
    name: {{ include "sayso.name" (dict "root" .root "name" "manifest") }}{{ include "sayso.manifestSuffix" .root }}
{{- end }}
{{- if .user }}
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
{{- end }}
{{- with and (eq .name "decorator") $all.redis.caSecret }}
- name: redis-ca
  secret: {secretName: {{ quote . }}, items: [{key: ca.crt, path: ca.crt}]}
{{- end }}
{{- end }}

{{- define "sayso.hasBackups" -}}
{{ if and (.root.Values.backup).claim (has .name (list "cli" "backup")) }}yes{{ end }}
{{- end }}

{{- define "sayso.volumes" -}}
{{- $volumes := concat (include "sayso.files" . | fromYamlArray) (.values.volumes | default list) }}
{{- if include "sayso.hasBackups" . }}
{{- $claim := dict "claimName" .root.Values.backup.claim }}
{{- $volumes = append $volumes (dict "name" "backups" "persistentVolumeClaim" $claim) }}
{{- end }}
{{- toYaml ($volumes | default list) }}
{{- end }}

{{- define "sayso.volumeMounts" -}}
{{- $mounts := .values.volumeMounts | default list }}
{{- range include "sayso.files" . | fromYamlArray }}
{{- $mounts = append $mounts (dict "name" .name "mountPath" (print "/etc/sayso/" .name) "readOnly" true) }}
{{- end }}
{{- if include "sayso.hasBackups" . }}
{{- $mounts = append $mounts (dict "name" "backups" "mountPath" "/backups") }}
{{- end }}
{{- toYaml $mounts }}
{{- end }}
