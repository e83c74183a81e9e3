# The management port is left out, so that no Ingress can publish it by accident.
apiVersion: v1
kind: Service
metadata:
  name: levee
spec:
  selector:
    app.kubernetes.io/name: levee
  ports:
    - name: http
      port: 80
      targetPort: http
