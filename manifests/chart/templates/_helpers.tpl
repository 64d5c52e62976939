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

{{/* Empty if agent.enabled is false. Under `helm upgrade --reuse-values` that value can be unset, which means true. */}}
{{- define "nodewise.hasAgent" -}}
{{- if dig "enabled" true .Values.agent }}true{{ end -}}
{{- end }}

{{/* Takes the user's affinity, and keeps each of its terms off the nodes that cannot run an agent. The agent tolerates
every taint, so nothing else would. The aggregator expects no report from nodes with the same labels. */}}
{{- define "nodewise.agentAffinity" -}}
{{- $excluded := list -}}
{{- range $key, $value := dict "eks.amazonaws.com/compute-type" "fargate" "kubernetes.io/os" "windows" "liqo.io/type" "virtual-node" "type" "virtual-kubelet" -}}
{{- $excluded = append $excluded (dict "key" $key "operator" "NotIn" "values" (list $value)) -}}
{{- end -}}
{{- $affinity := . | default dict | deepCopy -}}
{{- $required := "requiredDuringSchedulingIgnoredDuringExecution" -}}
{{- $terms := dig "nodeAffinity" $required "nodeSelectorTerms" list $affinity | default (list dict) -}}
{{- range $terms -}}
{{- $_ := set . "matchExpressions" (concat (.matchExpressions | default list) $excluded) -}}
{{- end -}}
{{- mergeOverwrite $affinity (dict "nodeAffinity" (dict $required (dict "nodeSelectorTerms" $terms))) | toYaml -}}
{{- end }}

{{- define "nodewise.agentCapabilities" -}}
[CHOWN, DAC_READ_SEARCH, SETGID, SETUID{{ if .Values.agent.deletedFiles }}, SYS_PTRACE{{ end }}]
{{- end }}

{{- define "nodewise.silence" -}}
--silence={{ with .rule }}rule={{ . }},{{ end }}{{ with .namespace }}namespace={{ . }},{{ end }}reason={{ .reason }}
{{- end }}

{{/* A quantity such as 1.5Gi, as a number of bytes. */}}
{{- define "nodewise.bytes" -}}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{- mulf (regexFind "^[0-9.]+" .) (get $units (regexFind "[A-Za-z]*$" .)) | int64 -}}
{{- end }}

{{/* The retention size. One that its volume cannot hold would fill the claim, or get the pod evicted. */}}
{{- define "nodewise.retentionSize" -}}
{{- $history := .Values.history -}}
{{- $size := $history.retention.size | default (ternary "256Mi" "64Mi" $history.persistence.enabled) -}}
{{- $bytes := include "nodewise.bytes" $size | int64 -}}
{{- if lt $bytes 1048576 -}}
{{- fail (printf "history.retention.size is %s: it must be at least 1Mi" $size) -}}
{{- end -}}
{{- $hasOwnClaim := and $history.persistence.enabled $history.persistence.existingClaim -}}
{{- $volumeBytes := include "nodewise.bytes" $history.volumeSize | int64 -}}
{{- if and (not $hasOwnClaim) (gt (mul $bytes 5) (mul $volumeBytes 4)) -}}
{{- fail (printf "history.retention.size (%s) does not fit history.volumeSize (%s), which must be at least a quarter larger: lower the first or raise the second" $size $history.volumeSize) -}}
{{- end -}}
{{- $size -}}
{{- end }}

{{/* The names of the Secrets that hold the backup of history, as a JSON list. The aggregator uses the same names. */}}
{{- define "nodewise.historySecrets" -}}
{{- $names := list "nodewise-history-state" "nodewise-history-decisions" "nodewise-history-shutdowns" "nodewise-history-evictions" -}}
{{- range until 13 -}}
{{- $names = append $names (printf "nodewise-history-log-%d" .) -}}
{{- end -}}
{{- toJson $names -}}
{{- end }}

{{/* Annotations with which neither Helm nor Argo CD ever deletes an object. */}}
{{- define "nodewise.keep" -}}
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Prune=false,Delete=false
{{- end }}
