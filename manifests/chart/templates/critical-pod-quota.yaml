{{- /* kube-system needs none, and a quota there would count the cluster's own pods. */}}
{{- $hasCriticalPods := or (include "nodewise.hasAgent" .) (hasPrefix "system-" (.Values.aggregator.priorityClassName | default "")) }}
{{- if and $hasCriticalPods .Values.criticalPodQuota.enabled (ne .Release.Namespace "kube-system") }}
apiVersion: v1
kind: ResourceQuota
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-critical-pods") | nindent 2 }}
spec:
  hard:
    pods: {{ int .Values.criticalPodQuota.pods | quote }}
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values: [system-node-critical, system-cluster-critical]
{{- end }}
