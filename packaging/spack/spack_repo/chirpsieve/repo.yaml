repo:
  namespace: chirpsieve
  api: v2.0
