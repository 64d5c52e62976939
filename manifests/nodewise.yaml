# Rendered from manifests/chart by scripts/render-manifests. Change the chart, not this file.
---
apiVersion: v1
kind: Namespace
metadata:
  name: "nodewise"
  labels:
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: nodewise-critical-pods
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-critical-pods
    app.kubernetes.io/part-of: nodewise
spec:
  hard:
    pods: "1000000"
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values: [system-node-critical, system-cluster-critical]
---
# Nothing is bound to this account. Its token only tells the aggregator which node an agent runs on.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodewise-agent
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-agent
    app.kubernetes.io/part-of: nodewise
automountServiceAccountToken: false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodewise-aggregator
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-aggregator
    app.kubernetes.io/part-of: nodewise
---
# The aggregator fills this with its certificate authority. Making it here spares it the right to create Secrets.
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-ca
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-ca
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-state
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-state
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-decisions
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-decisions
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-shutdowns
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-shutdowns
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-evictions
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-evictions
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-0
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-0
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-1
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-1
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-2
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-2
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-3
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-3
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-4
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-4
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-5
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-5
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-6
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-6
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-7
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-7
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-8
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-8
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-9
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-9
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-10
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-10
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-11
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-11
    app.kubernetes.io/part-of: nodewise
---
apiVersion: v1
kind: Secret
metadata:
  name: nodewise-history-log-12
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-history-log-12
    app.kubernetes.io/part-of: nodewise
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodewise-aggregator
  labels:
    app.kubernetes.io/name: nodewise-aggregator
    app.kubernetes.io/part-of: nodewise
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodewise-aggregator
  labels:
    app.kubernetes.io/name: nodewise-aggregator
    app.kubernetes.io/part-of: nodewise
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nodewise-aggregator
subjects:
  - kind: ServiceAccount
    name: nodewise-aggregator
    namespace: "nodewise"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodewise-aggregator
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-aggregator
    app.kubernetes.io/part-of: nodewise
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames:
      - nodewise-history-state
      - nodewise-history-decisions
      - nodewise-history-shutdowns
      - nodewise-history-evictions
      - nodewise-history-log-0
      - nodewise-history-log-1
      - nodewise-history-log-2
      - nodewise-history-log-3
      - nodewise-history-log-4
      - nodewise-history-log-5
      - nodewise-history-log-6
      - nodewise-history-log-7
      - nodewise-history-log-8
      - nodewise-history-log-9
      - nodewise-history-log-10
      - nodewise-history-log-11
      - nodewise-history-log-12
    verbs: [get, update]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    resourceNames: [nodewise-ca]
    verbs: [get, update]
  # RBAC cannot limit a create to one name.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodewise-aggregator
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-aggregator
    app.kubernetes.io/part-of: nodewise
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nodewise-aggregator
subjects:
  - kind: ServiceAccount
    name: nodewise-aggregator
    namespace: "nodewise"
---
apiVersion: v1
kind: Service
metadata:
  name: nodewise-aggregator
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-aggregator
    app.kubernetes.io/part-of: nodewise
spec:
  selector:
    app.kubernetes.io/name: nodewise-aggregator
  ports:
    - name: ingest
      port: 7443
      targetPort: ingest
    - name: metrics
      port: 9090
      targetPort: metrics
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nodewise-agent
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-agent
    app.kubernetes.io/part-of: nodewise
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
        app.kubernetes.io/name: nodewise-agent
        app.kubernetes.io/part-of: nodewise
      annotations:
        # With its priority, this makes the agent the last to leave a node.
        cluster-autoscaler.kubernetes.io/enable-ds-eviction: "false"
        container.apparmor.security.beta.kubernetes.io/agent: "unconfined"
    spec:
      serviceAccountName: nodewise-agent
      automountServiceAccountToken: false
      priorityClassName: system-node-critical
      terminationGracePeriodSeconds: 600
      hostPID: true
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - operator: Exists
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: eks.amazonaws.com/compute-type
                operator: NotIn
                values:
                - fargate
              - key: kubernetes.io/os
                operator: NotIn
                values:
                - windows
              - key: liqo.io/type
                operator: NotIn
                values:
                - virtual-node
              - key: type
                operator: NotIn
                values:
                - virtual-kubelet
      containers:
        - name: agent
          image: localhost/nodewise:0.1.0
          imagePullPolicy: IfNotPresent
          command: [/usr/local/bin/nodewise-agent, run]
          args:
            - --host-root=/host
            - --state-dir=/var/lib/nodewise
            - --aggregator=https://nodewise-aggregator.nodewise.svc:7443
            - --log-level=info
            - --log-format=json
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          resources:
            limits:
              memory: 128Mi
            requests:
              cpu: 5m
              memory: 16Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            # It starts as root only to take over its state folder and become user 65534 with DAC_READ_SEARCH.
            runAsUser: 0
            privileged: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [CHOWN, DAC_READ_SEARCH, SETGID, SETUID]
            seccompProfile:
              type: RuntimeDefault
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
            path: "/var/lib/nodewise"
            type: DirectoryOrCreate
        - name: token
          projected:
            sources:
              - serviceAccountToken:
                  audience: nodewise
                  expirationSeconds: 3600
                  path: token
        - name: ca
          # The aggregator writes this. On a first install the agents wait for it.
          configMap:
            name: nodewise-ca
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nodewise-aggregator
  namespace: "nodewise"
  labels:
    app.kubernetes.io/name: nodewise-aggregator
    app.kubernetes.io/part-of: nodewise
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
        app.kubernetes.io/name: nodewise-aggregator
        app.kubernetes.io/part-of: nodewise
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: store
    spec:
      serviceAccountName: nodewise-aggregator
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        fsGroup: 65534
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: aggregator
          image: localhost/nodewise:0.1.0
          imagePullPolicy: IfNotPresent
          command: [/usr/local/bin/nodewise-aggregator]
          args:
            - --store=/var/lib/nodewise/history.db
            - --retention-age=720h
            - --retention-size=64Mi
            - --backup-secrets=nodewise-history
            - --tls-name=nodewise-aggregator.nodewise.svc
            - --log-level=info
            - --log-format=json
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
            limits:
              memory: 2Gi
            requests:
              cpu: 50m
              memory: 128Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: store
              mountPath: /var/lib/nodewise
      volumes:
        - name: store
          emptyDir:
            sizeLimit: "1Gi"
