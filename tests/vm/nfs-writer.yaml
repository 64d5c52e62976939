# A pod that keeps writing to a hard NFS mount, and that saves its state there when it is told to stop.
apiVersion: v1
kind: PersistentVolume
metadata: {name: shared}
spec:
  accessModes: [ReadWriteMany]
  capacity: {storage: 1Gi}
  mountOptions: [hard, nfsvers=4.2, actimeo=0]
  nfs: {server: 10.96.0.49, path: /}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: shared}
spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}, volumeName: shared}
---
apiVersion: v1
kind: Pod
metadata: {name: writer, labels: {test: writer}}
spec:
  nodeName: guest
  containers:
    - name: main
      image: lab.test/busybox:1
      command:
        - sh
        - -c
        - |
          trap 'sleep 10; exit 0' TERM
          while :; do date >> /shared/log; sleep 2 & wait; done
      volumeMounts: [{name: shared, mountPath: /shared}, {name: scratch, mountPath: /scratch}]
  volumes:
    - {name: shared, persistentVolumeClaim: {claimName: shared}}
    - {name: scratch, emptyDir: {}}
