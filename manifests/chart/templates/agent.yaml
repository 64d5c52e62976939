{{- if include "nodewise.hasAgent" . -}}
{{- $agent := .Values.agent -}}
{{- /* The default profile of containerd keeps the agent from the system bus on Ubuntu. Unconfined is the only type that
a node without AppArmor accepts too. OpenShift has no AppArmor, and an annotation of the user's must not be contradicted. */ -}}
{{- $appArmorKey := "container.apparmor.security.beta.kubernetes.io/agent" -}}
{{- $needsNoProfile := or .Values.openShift.enabled (hasKey ($agent.podAnnotations | default dict) $appArmorKey) -}}
{{- $appArmor := $agent.appArmorProfile | default (ternary dict (dict "type" "Unconfined") $needsNoProfile) -}}
{{- $hasAppArmorField := semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version -}}
# Nothing is bound to this account. Its token only tells the aggregator which node an agent runs on.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-agent") | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-agent") | nindent 2 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: nodewise-agent
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        {{- include "nodewise.labels" "nodewise-agent" | nindent 8 }}
        {{- with $agent.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        # With its priority, this makes the agent the last to leave a node.
        cluster-autoscaler.kubernetes.io/enable-ds-eviction: "false"
        {{- if and $appArmor (not $hasAppArmorField) }}
        {{- $names := dict "Unconfined" "unconfined" "RuntimeDefault" "runtime/default" }}
        {{ $appArmorKey }}: {{ get $names $appArmor.type | default (printf "localhost/%s" $appArmor.localhostProfile) | quote }}
        {{- end }}
        {{- with $agent.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: nodewise-agent
      automountServiceAccountToken: false
      priorityClassName: system-node-critical
      terminationGracePeriodSeconds: {{ int $agent.terminationGracePeriodSeconds }}
      hostPID: true
      {{- include "nodewise.podSettings" (list . (omit $agent "affinity")) | nindent 6 }}
      affinity:
        {{- include "nodewise.agentAffinity" $agent.affinity | nindent 8 }}
      containers:
        - name: agent
          {{- include "nodewise.image" . | nindent 10 }}
          command: [/usr/local/bin/nodewise-agent, run]
          args:
            - --host-root=/host
            - --state-dir=/var/lib/nodewise
            - --aggregator=https://nodewise-aggregator.{{ .Release.Namespace }}.svc:7443
            {{- if $agent.probeMounts }}
            - --probe-mounts
            {{- end }}
            {{- if $agent.deletedFiles }}
            - --deleted-files
            {{- end }}
            {{- include "nodewise.commonArgs" (list . $agent) | nindent 12 }}
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          resources:
            {{- toYaml $agent.resources | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            # It starts as root only to take over its state folder and become user 65534 with DAC_READ_SEARCH.
            runAsUser: 0
            privileged: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: {{ include "nodewise.agentCapabilities" . }}
            seccompProfile:
              type: RuntimeDefault
            {{- if and $appArmor $hasAppArmorField }}
            appArmorProfile:
              {{- toYaml $appArmor | nindent 14 }}
            {{- end }}
            {{- with $agent.seLinuxOptions | default (ternary (dict "type" "spc_t") dict .Values.openShift.enabled) }}
            seLinuxOptions:
              {{- toYaml . | nindent 14 }}
            {{- end }}
          volumeMounts:
            - name: host
              mountPath: /host
              readOnly: true
              # A private copy of the node's mounts would keep volumes attached after the kubelet unmounts them.
              mountPropagation: HostToContainer
            - name: state
              mountPath: /var/lib/nodewise
            - name: token
              mountPath: /var/run/nodewise/token
              readOnly: true
            - name: ca
              mountPath: /var/run/nodewise/ca
              readOnly: true
      volumes:
        - name: host
          hostPath:
            path: /
            type: Directory
        - name: state
          hostPath:
            path: {{ quote $agent.stateDir }}
            type: DirectoryOrCreate
        - name: token
          projected:
            sources:
              - serviceAccountToken:
                  audience: nodewise
                  expirationSeconds: 3600
                  path: token
        - name: ca
          {{- with .Values.tls.existingSecret }}
          secret:
            secretName: {{ quote . }}
            items:
              - key: ca.crt
                path: ca.crt
          {{- else }}
          # The aggregator writes this. On a first install the agents wait for it.
          configMap:
            name: nodewise-ca
          {{- end }}
{{- end }}
