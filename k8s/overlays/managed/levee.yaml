apiVersion: apps/v1
kind: Deployment
metadata:
  name: levee
spec:
  template:
    spec:
      containers:
        - name: levee
          env:
            - name: LEVEE_REDIS_URL
              valueFrom:
                secretKeyRef:
                  name: levee
                  key: redis-url
          volumeMounts:
            - name: ca
              mountPath: /etc/levee/ca
              readOnly: true
      volumes:
        - name: ca
          configMap:
            name: levee-ca
