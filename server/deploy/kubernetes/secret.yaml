# The key that the fleet's servers and your matchmaker share. A server refuses to start while it is empty. Fill it
# in outside version control, or make the Secret directly:
#
#     kubectl create secret generic tidewire-key --from-literal=key="$(openssl rand -hex 32)"
apiVersion: v1
kind: Secret
metadata:
  name: tidewire-key
type: Opaque
stringData:
  key: ""
