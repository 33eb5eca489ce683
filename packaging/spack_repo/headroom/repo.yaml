repo:
  namespace: headroom
  api: v2.0
