# One server, with neither a replica nor backups.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: levee-mysql
spec:
  serviceName: levee-mysql
  selector:
    matchLabels:
      app.kubernetes.io/name: levee-mysql
  template:
    metadata:
      labels:
        app.kubernetes.io/name: levee-mysql
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: mysql
          image: mysql:8.4
          args:
            # Below the volume's root, which may hold lost+found.
            - --datadir=/var/lib/mysql/data
            # Lets an account without SUPER create triggers while the binary log is on.
            - --log-bin-trust-function-creators=ON
            - --binlog-expire-logs-seconds=259200
            - --innodb-buffer-pool-size=1G
            - --max-connections=500
            - --mysqlx=OFF
          env:
            - name: MYSQL_DATABASE
              value: levee
            - name: MYSQL_USER
              value: levee
            - name: MYSQL_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: levee
                  key: mysql-password
            - name: MYSQL_ROOT_HOST
              value: localhost
            - name: MYSQL_ROOT_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: levee
                  key: mysql-root-password
          ports:
            - name: mysql
              containerPort: 3306
          resources:
            requests:
              cpu: "1"
              memory: 2Gi
            limits:
              memory: 2Gi
          # Over TCP, which the image's temporary server leaves closed while it sets up the accounts.
          # There is no liveness probe: it would cut crash recovery short.
          readinessProbe:
            exec:
              command: [mysqladmin, ping, --host=127.0.0.1]
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /var/lib/mysql
            - name: run
              mountPath: /var/run/mysqld
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: run
          emptyDir: {}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 20Gi
---
apiVersion: v1
kind: Service
metadata:
  name: levee-mysql
spec:
  selector:
    app.kubernetes.io/name: levee-mysql
  ports:
    - name: mysql
      port: 3306
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: levee-mysql
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: levee-mysql
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: mysql
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: levee
