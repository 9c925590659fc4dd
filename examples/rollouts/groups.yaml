# A new revision takes every pod of zone B, the small one, and waits. A promotion gives it zone A too.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog
  annotations:
    nuwa.io/coordinates: |
      - {group: main, weight: 2, zoneset: [{zone: A}]}
      - {group: trial, weight: 1, zoneset: [{zone: B}]}
    nuwa.io/stages: |
      - {name: Trial, groups: [trial]}
    nuwa.io/strategy: Trial
    nuwa.io/first-rollout: full
spec:
  replicas: 6
  selector:
    matchLabels: {app: catalog}
  template:
    metadata:
      labels: {app: catalog}
    spec:
      containers:
        - name: web
          image: nginx:1.27
