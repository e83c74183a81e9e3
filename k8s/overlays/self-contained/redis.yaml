apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: levee-redis
spec:
  replicas: 3
  serviceName: levee-redis # only a name: the pods are reached through their own Services, below
  podManagementPolicy: Parallel
  # Time for the sentinels to meet a restarted pod before a rolling update takes the next.
  minReadySeconds: 20
  selector:
    matchLabels:
      app.kubernetes.io/name: levee-redis
  template:
    metadata:
      labels:
        app.kubernetes.io/name: levee-redis
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: levee-redis
      containers:
        - name: redis
          image: redis:8
          command: [bash, /etc/redis/start.sh, redis]
          env: &environment
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef:
                  name: levee
                  key: redis-password
          ports:
            - name: redis
              containerPort: 6379
          resources:
            requests:
              cpu: 250m
              memory: 1Gi
            limits:
              # Twice maxmemory, for the fork that rewrites the AOF.
              memory: 1Gi
          readinessProbe:
            exec:
              command: [bash, -c, redis-cli -e -h "$POD_IP" ping]
            periodSeconds: 5
            timeoutSeconds: 3
          securityContext: &confinement
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts: &mounts
            - name: data
              mountPath: /data
            - name: config
              mountPath: /etc/redis
            - name: run
              mountPath: /run/redis
        - name: sentinel
          image: redis:8
          command: [bash, /etc/redis/start.sh, sentinel]
          env: *environment
          ports:
            - name: sentinel
              containerPort: 26379
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
            limits:
              memory: 64Mi
          readinessProbe:
            exec:
              command: [bash, -c, redis-cli -e -h "$POD_IP" -p 26379 ping]
            periodSeconds: 5
            timeoutSeconds: 3
          securityContext: *confinement
          volumeMounts: *mounts
      volumes:
        - name: config
          configMap:
            name: levee-redis
        - name: run
          emptyDir:
            medium: Memory
            sizeLimit: 1Mi
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 4Gi
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: levee-redis
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: levee-redis
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: levee-redis
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: levee-redis
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: redis
        - port: sentinel
      from:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values: [levee, levee-redis]
# A Service for each pod, so that its name resolves, to the same address, even while the pod is gone.
# Sentinel looks names up on its only thread, and a headless Service forgets a deleted pod.
---
apiVersion: v1
kind: Service
metadata:
  name: levee-redis-0
spec:
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: levee-redis-0
  ports:
    - {name: redis, port: 6379}
    - {name: sentinel, port: 26379}
---
apiVersion: v1
kind: Service
metadata:
  name: levee-redis-1
spec:
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: levee-redis-1
  ports:
    - {name: redis, port: 6379}
    - {name: sentinel, port: 26379}
---
apiVersion: v1
kind: Service
metadata:
  name: levee-redis-2
spec:
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: levee-redis-2
  ports:
    - {name: redis, port: 6379}
    - {name: sentinel, port: 26379}
