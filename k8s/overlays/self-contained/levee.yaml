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
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: levee
                  key: redis-password
            - name: LEVEE_REDIS_URL
              value: "redis://:$(REDIS_PASSWORD)@levee-redis-0:26379,\
                redis://:$(REDIS_PASSWORD)@levee-redis-1:26379,\
                redis://:$(REDIS_PASSWORD)@levee-redis-2:26379"
          volumeMounts:
            - name: keys
              mountPath: /etc/levee/keys
              readOnly: true
      volumes:
        - name: keys
          secret:
            secretName: levee
            items:
              - key: public-key.pem
                path: public-key.pem
