apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-aggregator") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "nodewise.clusterMetadata" "nodewise-aggregator" | nindent 2 }}
rules:
  - apiGroups: [""]
    resources:
      [events, namespaces, nodes, persistentvolumeclaims, persistentvolumes, pods, replicationcontrollers, services]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cluster-autoscaler-status]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [controllerrevisions, daemonsets, deployments, replicasets, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get, list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, csistoragecapacities, storageclasses, volumeattachments]
    verbs: [get, list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources:
      - mutatingwebhookconfigurations
      - validatingadmissionpolicies
      - validatingadmissionpolicybindings
      - validatingwebhookconfigurations
    verbs: [get, list, watch]
  - apiGroups: [autoscaling.openshift.io]
    resources: [clusterautoscalers]
    verbs: [get, list, watch]
  - apiGroups: [machine.openshift.io]
    resources: [machines, machinesets]
    verbs: [get, list, watch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments, machinepools, machines, machinesets]
    verbs: [get, list, watch]
  # Each provider of Cluster API has its own kind of template.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources:
      - awsmachinetemplates
      - azuremachinetemplates
      - cloudstackmachinetemplates
      - dockermachinetemplates
      - domachinetemplates
      - gcpmachinetemplates
      - hcloudmachinetemplates
      - ibmpowervsmachinetemplates
      - kubevirtmachinetemplates
      - linodemachinetemplates
      - metal3machinetemplates
      - nutanixmachinetemplates
      - ocimachinetemplates
      - openstackmachinetemplates
      - proxmoxmachinetemplates
      - vspheremachinetemplates
    verbs: [get, list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceclaims, resourceslices]
    verbs: [get, list, watch]
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims, nodepools]
    verbs: [get, list, watch]
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  {{- if .Values.query.expose }}
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  {{- end }}
  {{- if .Values.publish.events }}
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  {{- end }}
  {{- if .Values.publish.nodeConditions }}
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "nodewise.clusterMetadata" "nodewise-aggregator" | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nodewise-aggregator
subjects:
  - kind: ServiceAccount
    name: nodewise-aggregator
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-aggregator") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames:
      {{- include "nodewise.historySecrets" . | fromJsonArray | toYaml | nindent 6 }}
    verbs: [get, update]
  {{- if not .Values.tls.existingSecret }}
  - apiGroups: [""]
    resources: [configmaps, secrets]
    resourceNames: [nodewise-ca]
    verbs: [get, update]
  # RBAC cannot limit a create to one name.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-aggregator") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nodewise-aggregator
subjects:
  - kind: ServiceAccount
    name: nodewise-aggregator
    namespace: {{ .Release.Namespace | quote }}
{{- if .Values.query.expose }}
---
# Bind this with a ClusterRoleBinding to those who may use the exposed Service.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "nodewise.clusterMetadata" "nodewise-viewer" | nindent 2 }}
rules:
  - nonResourceURLs: [/nodewise/query]
    verbs: [get]
{{- end }}
