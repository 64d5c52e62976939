{{- if .Values.namespace.create }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace | quote }}
  labels:
    {{- toYaml .Values.namespace.labels | nindent 4 }}
{{- end }}
