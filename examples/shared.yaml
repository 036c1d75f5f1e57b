# Lets #DW lines copy to and from /shared. It need not be Lustre: any path that all storage nodes have mounted will do.
apiVersion: lus.cray.hpe.com/v1beta1
kind: LustreFileSystem
metadata:
  name: global
  namespace: default
spec:
  name: global
  mountRoot: /shared
