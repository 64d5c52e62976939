# The guest kernel's NFS server, in a pod's network and behind a Service, as in-cluster NFS servers are usually run.
# No image has its programs, so the pod borrows the node's.
apiVersion: v1
kind: Service
metadata: {name: nfs}
spec:
  clusterIP: 10.96.0.49
  selector: {test: nfs-server}
  ports: [{port: 2049}]
---
apiVersion: v1
kind: Pod
metadata: {name: nfs-server, labels: {test: nfs-server}}
spec:
  nodeName: guest
  containers:
    - name: main
      image: lab.test/busybox:1
      securityContext: {privileged: true}
      command:
        - sh
        - -ec
        - |
          mkdir -p /var/lib/nfs && touch /var/lib/nfs/etab
          mount -t nfsd nfsd /proc/fs/nfsd
          echo '/export *(rw,fsid=0,insecure,no_root_squash,no_subtree_check)' > /etc/exports
          /usr/sbin/exportfs -r
          /usr/sbin/rpc.mountd --foreground --no-nfs-version 3 &
          # While a lease's renewal is under way, the client ends its session in the background, and umount does not wait.
          echo 3600 > /proc/fs/nfsd/nfsv4leasetime
          echo 10 > /proc/fs/nfsd/nfsv4gracetime
          echo -3 > /proc/fs/nfsd/versions
          echo 2 > /proc/fs/nfsd/threads
          trap 'echo 0 > /proc/fs/nfsd/threads; exit 0' TERM
          sleep 86400 & wait $!
      readinessProbe: {tcpSocket: {port: 2049}, periodSeconds: 5, timeoutSeconds: 30}
      volumeMounts:
        - {name: export, mountPath: /export}
        - {name: usr, mountPath: /usr, readOnly: true}
        - {name: usr, mountPath: /lib, subPath: lib, readOnly: true}
        - {name: usr, mountPath: /lib64, subPath: lib64, readOnly: true}
  volumes:
    - {name: export, hostPath: {path: /srv/export, type: DirectoryOrCreate}}
    - {name: usr, hostPath: {path: /usr}}
