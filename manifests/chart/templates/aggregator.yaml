{{- $aggregator := .Values.aggregator -}}
{{- $history := .Values.history -}}
{{- $types := .Values.instanceTypes | default dict -}}
{{- if gt (list $types.file $types.existingConfigMap $types.url | compact | len) 1 -}}
{{- fail "instanceTypes takes one of file, existingConfigMap and url: set the others to \"\"" -}}
{{- end -}}
{{- if gt ($types.file | default "" | len) 1048576 -}}
{{- fail "instanceTypes.file is larger than the 1 MiB that a ConfigMap holds: keep only your types and zones, or use instanceTypes.url" -}}
{{- end -}}
{{- $typesConfigMap := empty $types.file | ternary $types.existingConfigMap "nodewise-instance-types" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-aggregator") | nindent 2 }}
spec:
  # The store has one writer.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: nodewise-aggregator
  template:
    metadata:
      labels:
        {{- include "nodewise.labels" "nodewise-aggregator" | nindent 8 }}
        {{- with $aggregator.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        {{- if not $history.persistence.enabled }}
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: store
        {{- end }}
        {{- with $types.file }}
        checksum/instance-types: {{ sha256sum . }}
        {{- end }}
        {{- with $aggregator.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: nodewise-aggregator
      {{- include "nodewise.podSettings" (list . $aggregator) | nindent 6 }}
      securityContext:
        runAsNonRoot: true
        {{- if not .Values.openShift.enabled }}
        runAsUser: 65534
        runAsGroup: 65534
        fsGroup: 65534
        {{- end }}
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: aggregator
          {{- include "nodewise.image" . | nindent 10 }}
          command: [/usr/local/bin/nodewise-aggregator]
          args:
            - --store=/var/lib/nodewise/history.db
            - --retention-age={{ $history.retention.age }}
            - --retention-size={{ include "nodewise.retentionSize" . }}
            - --backup-secrets=nodewise-history
            {{- if .Values.tls.existingSecret }}
            - --tls-cert-file=/var/run/nodewise/tls/tls.crt
            - --tls-key-file=/var/run/nodewise/tls/tls.key
            {{- else }}
            - --tls-name=nodewise-aggregator.{{ .Release.Namespace }}.svc
            {{- if .Values.query.expose }}
            - --tls-name=nodewise-query.{{ .Release.Namespace }}.svc
            {{- end }}
            {{- range .Values.tls.extraNames }}
            - {{ printf "--tls-name=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- if .Values.query.expose }}
            - --exposed-query-address=[::]:7444
            {{- end }}
            {{- if not (include "nodewise.hasAgent" .) }}
            - --no-agents
            {{- end }}
            {{- if .Values.publish.events }}
            - --publish-events
            {{- end }}
            {{- if .Values.publish.nodeConditions }}
            - --publish-node-conditions
            {{- end }}
            {{- range .Values.silences }}
            - {{ include "nodewise.silence" . | quote }}
            {{- end }}
            {{- range $flag, $value := .Values.autoscalerFlags }}
            - {{ printf "--autoscaler-flag=%s=%s" $flag (kindIs "string" $value | ternary $value (toJson $value)) | quote }}
            {{- end }}
            {{- if $typesConfigMap }}
            - --instance-types=/var/run/nodewise/instance-types/instance-types
            {{- end }}
            {{- with $types.url }}
            - {{ printf "--instance-types-url=%s" . | quote }}
            {{- end }}
            {{- include "nodewise.commonArgs" (list . $aggregator) | nindent 12 }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - name: ingest
              containerPort: 7443
            - name: query
              containerPort: 7070
            - name: metrics
              containerPort: 9090
            {{- if .Values.query.expose }}
            - name: exposed-query
              containerPort: 7444
            {{- end }}
          startupProbe:
            httpGet:
              path: /healthz
              port: metrics
            periodSeconds: 1
            failureThreshold: 600
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml $aggregator.resources | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: store
              mountPath: /var/lib/nodewise
            {{- if .Values.tls.existingSecret }}
            - name: tls
              mountPath: /var/run/nodewise/tls
              readOnly: true
            {{- end }}
            {{- if $typesConfigMap }}
            - name: instance-types
              mountPath: /var/run/nodewise/instance-types
              readOnly: true
            {{- end }}
      volumes:
        - name: store
          {{- if $history.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ $history.persistence.existingClaim | default "nodewise-history" | quote }}
          {{- else }}
          emptyDir:
            sizeLimit: {{ quote $history.volumeSize }}
          {{- end }}
        {{- with .Values.tls.existingSecret }}
        - name: tls
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- with $typesConfigMap }}
        - name: instance-types
          configMap:
            name: {{ quote . }}
            # Without it the aggregator still starts, and its answers say what is missing.
            optional: true
        {{- end }}
{{- with $types.file }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "nodewise.metadata" (list $ "nodewise-instance-types") | nindent 2 }}
# As bytes, since YAML cannot hold every file that a spreadsheet saves.
binaryData:
  instance-types: {{ b64enc . | quote }}
{{- end }}
{{- if not .Values.tls.existingSecret }}
---
# The aggregator fills this with its certificate authority. Making it here spares it the right to create Secrets.
apiVersion: v1
kind: Secret
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-ca") | nindent 2 }}
{{- end }}
