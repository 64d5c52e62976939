{{/* Names are fixed: a cluster has one nodewise, and the command line finds it by these labels. */}}
{{- define "nodewise.labels" -}}
app.kubernetes.io/name: {{ . }}
app.kubernetes.io/part-of: nodewise
{{- end }}

{{/* The metadata of a namespaced object. Takes (list $ NAME). */}}
{{- define "nodewise.metadata" -}}
name: {{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "nodewise.labels" (last .) | nindent 2 }}
{{- end }}

{{/* The metadata of a cluster-wide object. Takes its name. */}}
{{- define "nodewise.clusterMetadata" -}}
name: {{ . }}
labels:
  {{- include "nodewise.labels" . | nindent 2 }}
{{- end }}

{{- define "nodewise.image" -}}
{{- with .Values.image -}}
{{- if .digest -}}
image: {{ .repository }}@{{ .digest }}
{{- else -}}
image: {{ .repository }}:{{ .tag | default $.Chart.AppVersion }}
{{- end }}
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
{{- end }}

{{/* What both pods take from their values. Takes (list $ VALUES). */}}
{{- define "nodewise.podSettings" -}}
enableServiceLinks: false
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field, $value := pick (last .) "affinity" "nodeSelector" "priorityClassName" "tolerations" }}
{{- if $value }}
{{ toYaml (dict $field $value) }}
{{- end }}
{{- end }}
{{- end }}

{{/* The arguments that both programs end with. Takes (list $ VALUES). */}}
{{- define "nodewise.commonArgs" -}}
- --log-level={{ (first .).Values.log.level }}
- --log-format={{ (first .).Values.log.format }}
{{- range (last .).extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{- define "nodewise.agentCapabilities" -}}
[CHOWN, DAC_READ_SEARCH, SETGID, SETUID{{ if .Values.agent.deletedFiles }}, SYS_PTRACE{{ end }}]
{{- end }}

{{- define "nodewise.silence" -}}
--silence={{ with .rule }}rule={{ . }},{{ end }}{{ with .namespace }}namespace={{ . }},{{ end }}reason={{ .reason }}
{{- end }}
