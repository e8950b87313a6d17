{{- with .Values.nats.trial }}
{{- if .enabled }}
{{- $part := dict "root" $ "name" "nats" "values" . }}
{{- $name := include "sayso.name" $part }}
{{- $users := include "sayso.natsUsers" $ | fromYamlArray }}
{{- /*
Left to itself, NATS allows 75% of the space that is free when it starts, so its limit drops at each
restart as the store grows. A fixed 80% of the volume leaves room for the file system's own use.
*/}}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 }}
{{- $number := regexFind "^[0-9.]+(e[0-9]+)?" .storage }}
{{- $unit := get $units (trimPrefix $number .storage) }}
{{- if not (and $number $unit) }}{{ fail "nats.trial.storage must be a size such as 10Gi" }}{{ end }}
{{- $limit := printf "jetstream { max_file_store: %d }" (mulf $number $unit 0.8 | int64) }}
{{- $config := print ($.Files.Get "files/nats-account.conf") $limit }}
{{- if not $.Values.nats.passwordsSecret }}
{{- $kept := (lookup "v1" "Secret" $.Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "sayso.metadata" $part | nindent 2 }}
data:
  {{- range $users }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 32 | b64enc) | quote }}
  {{- end }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "sayso.metadata" $part | nindent 2 }}
data:
  nats.conf: |
    {{- $config | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "sayso.metadata" $part | nindent 2 }}
spec:
  selector: {{- include "sayso.selector" $part | nindent 4 }}
  ports:
    - {name: client, port: 4222}
    - {name: monitor, port: 8222}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "sayso.metadata" $part | nindent 2 }}
spec:
  serviceName: {{ $name }}
  selector:
    matchLabels: {{- include "sayso.selector" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "sayso.selector" $part | nindent 8 }}
      annotations:
        checksum/config: {{ sha256sum $config | quote }}
    spec:
      {{- include "sayso.pod" $part | nindent 6 }}
      containers:
        - {{- include "sayso.container" $part | nindent 10 }}
          image: {{ quote .image }}
          command: [nats-server]
          args: [--config, /etc/nats/nats.conf, --jetstream, --store_dir, /data, --http_port, "8222"]
          env:
            {{- range $users }}
            {{- $user := upper . | replace "-" "_" }}
            - name: {{ $user }}
              valueFrom:
                secretKeyRef: {name: {{ include "sayso.natsPasswords" $ | quote }}, key: {{ . }}}
            {{- /* NATS parses the value, and would take 1234abcd for a bad number. */}}
            - {name: NATS_{{ $user }}_PASSWORD, value: "'$({{ $user }})'"}
            {{- end }}
          ports:
            - {name: client, containerPort: 4222}
            - {name: monitor, containerPort: 8222}
          readinessProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 3
          volumeMounts:
            - {name: config, mountPath: /etc/nats, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - {name: config, configMap: {name: {{ $name }}}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources: {requests: {storage: {{ quote .storage }}}}
{{- end }}
{{- end }}
